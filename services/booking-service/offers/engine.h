/* The server of offers, whose work is all in serve_lists.sql. */
#pragma once

void offers_start(void);
