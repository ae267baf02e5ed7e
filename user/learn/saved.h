/*
 * Numbers in a model file: members of a JSON object, which come back exactly as they were put.
 * A short array is a JSON array. A long one is packed into a string (see docs/models.md).
 *
 * A getter trusts nothing. It fails, naming the member, unless that holds just `count` numbers
 * from `min` to `max`, and allocates no more than the file's size warrants. NAN is in no range.
 */
#pragma once

#include <float.h>
#include <jansson.h>
#include <stdint.h>

void saved_put_int(json_t *object, const char *key, int64_t value);
void saved_put_real(json_t *object, const char *key, double value); /* finite */
void saved_put_ints(json_t *object, const char *key, const int32_t *values, size_t count);
void saved_put_floats(json_t *object, const char *key, const float *values, size_t count);
void saved_put_doubles(json_t *object, const char *key, const double *values, size_t count);

int saved_get_size(const json_t *object, const char *key, size_t min, size_t max, size_t *value);
int saved_get_real(const json_t *object, const char *key, double min, double max, double *value);

/* Each returns an array for the caller to free, or NULL. */
int32_t *saved_get_ints(const json_t *object, const char *key, size_t count, int32_t min,
			int32_t max);
float *saved_get_floats(const json_t *object, const char *key, size_t count, float min, float max);
double *saved_get_doubles(const json_t *object, const char *key, size_t count, double min,
			  double max);

/* A JSON array of `min` to `max` items of any kind, which stays the object's; or NULL. */
const json_t *saved_get_list(const json_t *object, const char *key, size_t min, size_t max);
