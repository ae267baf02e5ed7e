/* Networks and ports as people type them, for --except and the filters of `dump`. */
#pragma once

#include "policy.h"

/* NET, PORTS or NET:PORTS: 10.0.0.0/8, 2001:db8::1, 22, 8000-8100, 10.0.0.1:22, [::1]:22. */
int match_parse(const char *text, struct policy_exception *match);
