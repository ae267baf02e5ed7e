/* Turns a support vector machine's output into log odds (Platt, 1999). */
#pragma once

#include "learn/smo.h"

/* The positive class has log odds of slope * output + intercept. */
struct platt {
	double slope;
	double intercept;
};

/* The likeliest line, by the machine's outputs on its training points. */
struct platt platt_fit(const struct smo_machine *machine, const struct points *points);
