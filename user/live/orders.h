/*
 * What the operator has asked of a table, as a JSON object, so that a reload can send the keys
 * that change. Each may be absent.
 *
 *	on, except       lists of the words typed
 *	min_confidence   0 to 1
 *	dry_run, act_midstream, decap, keep_offload
 *	timeout_us
 *	model            the name to show for the model
 */
#pragma once

#include <jansson.h>

#include "learn/model.h"
#include "policy.h"

/* By enum policy_outcome. */
extern const char *const orders_outcome_names[POLICY_OUTCOMES];

/* Checks the form of one CLASS=ACTION. */
int orders_check_action(const char *text);

/*
 * Makes the policy for a model, whose class ids are `class_id`, or without that count from 1.
 * Fails for a class that the model lacks, or actions for a model that cannot run in the kernel.
 */
int orders_make_policy(const json_t *orders, const struct model *model, const uint16_t *class_id,
		       struct policy *policy);
/* A tap sees copies, so it can only say what actions would do. */
int orders_check_tap(const json_t *orders, bool tap);
bool orders_policy_marks(const struct policy *policy);

/* The model's metering, but for what the orders override. */
struct model_metering orders_metering(const json_t *orders, const struct model *model);
