/* Turns the first SIGINT, SIGTERM or SIGHUP into a request to wind up. A repeat ends the process.
 */
#pragma once

#include <stdbool.h>

void interruption_catch(void);
bool interruption_came(void);
