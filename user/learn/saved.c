#include "learn/saved.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/mem.h"

/* Longer arrays are packed: Jansson needs ten times the time and memory for their digits. */
#define PLAIN_MAX 256

/*
 * A packed number is written in base64url digits. It is a code in groups of 5 bits, lowest first,
 * each with DIGIT_MORE set if another follows. After CODE_FLOAT and CODE_DOUBLE come the bits of
 * an IEEE 754 number, 6 a digit. Any other code is CODE_WHOLE plus a zigzagged whole number.
 */
#define DIGIT_BITS 6
#define DIGIT_MORE 32
#define FLOAT_DIGITS 6
#define DOUBLE_DIGITS 11
#define NUMBER_MAX_DIGITS (1 + DOUBLE_DIGITS)
#define WHOLE_LIMIT 0x1p53

enum code {
	CODE_FLOAT,
	CODE_DOUBLE,
	CODE_WHOLE,
};

enum element {
	ELEMENT_INT,
	ELEMENT_FLOAT,
	ELEMENT_DOUBLE,
};

union bits {
	uint64_t of_double;
	double as_double;
	uint32_t of_float;
	float as_float;
};

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

static double element_at(const void *values, enum element element, size_t at)
{
	if (element == ELEMENT_INT)
		return ((const int32_t *)values)[at];
	return element == ELEMENT_FLOAT ? ((const float *)values)[at]
					: ((const double *)values)[at];
}

static bool is_whole(double value)
{
	return fabs(value) < WHOLE_LIMIT && value == (double)(int64_t)value &&
	       (value || !signbit(value));
}

static char *pack_bits(char *out, enum code code, uint64_t bits, int count)
{
	*out++ = digits[code];
	for (; count; count--, bits >>= DIGIT_BITS)
		*out++ = digits[bits % (1 << DIGIT_BITS)];
	return out;
}

static char *pack(char *out, double value)
{
	uint64_t code;

	if (!is_whole(value)) {
		union bits narrow = { .as_float = value };
		union bits wide = { .as_double = value };

		return narrow.as_float == value
			       ? pack_bits(out, CODE_FLOAT, narrow.of_float, FLOAT_DIGITS)
			       : pack_bits(out, CODE_DOUBLE, wide.of_double, DOUBLE_DIGITS);
	}
	code = CODE_WHOLE + 2 * (uint64_t)fabs(value) - (value < 0);
	for (; code >= DIGIT_MORE; code /= DIGIT_MORE)
		*out++ = digits[DIGIT_MORE + code % DIGIT_MORE];
	*out++ = digits[code];
	return out;
}

static json_t *plain_number(double value)
{
	return is_whole(value) ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *packed_array(const void *values, enum element element, size_t count)
{
	char *text = mem_resize(NULL, count, NUMBER_MAX_DIGITS);
	char *end = text;
	json_t *packed;

	for (size_t i = 0; i < count; i++)
		end = pack(end, element_at(values, element, i));
	packed = json_stringn_nocheck(text, end - text);
	free(text);
	return packed;
}

static void put_array(json_t *object, const char *key, const void *values, enum element element,
		      size_t count)
{
	bool plain = count <= PLAIN_MAX;
	json_t *array;

	for (size_t i = 0; plain && i < count; i++)
		plain = isfinite(element_at(values, element, i));
	array = plain ? json_array() : packed_array(values, element, count);
	for (size_t i = 0; plain && i < count; i++)
		json_array_append_new(array, plain_number(element_at(values, element, i)));
	json_object_set_new(object, key, array);
}

void saved_put_int(json_t *object, const char *key, int64_t value)
{
	json_object_set_new(object, key, json_integer(value));
}

void saved_put_real(json_t *object, const char *key, double value)
{
	json_object_set_new(object, key, plain_number(value));
}

void saved_put_ints(json_t *object, const char *key, const int32_t *values, size_t count)
{
	put_array(object, key, values, ELEMENT_INT, count);
}

void saved_put_floats(json_t *object, const char *key, const float *values, size_t count)
{
	put_array(object, key, values, ELEMENT_FLOAT, count);
}

void saved_put_doubles(json_t *object, const char *key, const double *values, size_t count)
{
	put_array(object, key, values, ELEMENT_DOUBLE, count);
}

/* A packed string being read. The NUL that ends it is no digit, so reading stops there. */
struct unpacker {
	const unsigned char *at;
	int16_t digit[256]; /* by character, or -1 */
};

static double unpack_bits(struct unpacker *in, enum code code)
{
	int count = code == CODE_FLOAT ? FLOAT_DIGITS : DOUBLE_DIGITS;
	uint64_t bits = 0;

	for (int i = 0; i < count; i++, in->at++) {
		if (in->digit[*in->at] < 0)
			return NAN;
		bits |= (uint64_t)in->digit[*in->at] << i * DIGIT_BITS;
	}
	if (code == CODE_FLOAT)
		return (union bits){ .of_float = bits }.as_float;
	return (union bits){ .of_double = bits }.as_double;
}

/* NAN if the text is damaged. */
static inline double unpack(struct unpacker *in)
{
	int digit = DIGIT_MORE;
	uint64_t code = 0;

	for (int shift = 0; digit & DIGIT_MORE; shift += DIGIT_BITS - 1, in->at++) {
		digit = in->digit[*in->at];
		if (digit < 0 || shift >= DBL_MANT_DIG)
			return NAN;
		code |= (uint64_t)(digit & (DIGIT_MORE - 1)) << shift;
	}
	if (code < CODE_WHOLE)
		return unpack_bits(in, code);
	code -= CODE_WHOLE;
	return (int64_t)(code >> 1 ^ -(code & 1));
}

static double plain_value(const json_t *number)
{
	return json_is_number(number) ? json_number_value(number) : NAN;
}

static bool read_array(const json_t *member, void *values, enum element element, size_t count,
		       double min, double max)
{
	const unsigned char *text = (const unsigned char *)json_string_value(member);
	struct unpacker in = { text };

	memset(in.digit, -1, sizeof(in.digit));
	for (int i = 0; digits[i]; i++)
		in.digit[(int)digits[i]] = i;
	for (size_t i = 0; i < count; i++) {
		double value = text ? unpack(&in) : plain_value(json_array_get(member, i));

		if (!(value >= min && value <= max))
			return false;
		if (element == ELEMENT_DOUBLE)
			((double *)values)[i] = value;
		else if (element == ELEMENT_FLOAT)
			((float *)values)[i] = value;
		else if ((((int32_t *)values)[i] = value) != value)
			return false;
	}
	return !text || in.at == text + json_string_length(member);
}

static void *get_array(const json_t *object, const char *key, enum element element, size_t count,
		       double min, double max)
{
	const json_t *member = json_object_get(object, key);

	if ((json_is_array(member) && json_array_size(member) == count) ||
	    (json_is_string(member) && json_string_length(member) >= count)) {
		void *values = mem_resize(
			NULL, count, element == ELEMENT_DOUBLE ? sizeof(double) : sizeof(float));

		if (read_array(member, values, element, count, min, max))
			return values;
		free(values);
	}
	err_set("'%s' does not hold %zu numbers from %g to %g", key, count, min, max);
	return NULL;
}

int32_t *saved_get_ints(const json_t *object, const char *key, size_t count, int32_t min,
			int32_t max)
{
	return get_array(object, key, ELEMENT_INT, count, min, max);
}

float *saved_get_floats(const json_t *object, const char *key, size_t count, float min, float max)
{
	return get_array(object, key, ELEMENT_FLOAT, count, min, max);
}

double *saved_get_doubles(const json_t *object, const char *key, size_t count, double min,
			  double max)
{
	return get_array(object, key, ELEMENT_DOUBLE, count, min, max);
}

int saved_get_size(const json_t *object, const char *key, size_t min, size_t max, size_t *value)
{
	const json_t *member = json_object_get(object, key);
	json_int_t number = json_is_integer(member) ? json_integer_value(member) : -1;

	if (number < 0 || (size_t)number < min || (size_t)number > max)
		return err_set("'%s' is not a whole number from %zu to %zu", key, min, max);
	*value = number;
	return 0;
}

int saved_get_real(const json_t *object, const char *key, double min, double max, double *value)
{
	*value = plain_value(json_object_get(object, key));
	if (!(*value >= min && *value <= max))
		return err_set("'%s' is not a number from %g to %g", key, min, max);
	return 0;
}

const json_t *saved_get_list(const json_t *object, const char *key, size_t min, size_t max)
{
	const json_t *member = json_object_get(object, key);

	if (json_is_array(member) && json_array_size(member) >= min &&
	    json_array_size(member) <= max)
		return member;
	err_set("'%s' is not a list of %zu to %zu items", key, min, max);
	return NULL;
}
