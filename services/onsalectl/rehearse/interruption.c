#include "services/onsalectl/rehearse/interruption.h"

#include <signal.h>

#include "common/core/check.h"

static volatile sig_atomic_t came;

static void on_signal(UNUSED int number)
{
    came = 1;
}

void interruption_catch(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    struct sigaction hangup;

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
}

bool interruption_came(void)
{
    return came;
}
