/* Draws each ballot whose beacon's value is stored, in the background: see run_draws.sql. */
#pragma once

void draws_start(void);
