#include "learn/entropy.h"

#include <pthread.h>

double entropy_table[ENTROPY_TABLE_SIZE];

static void fill_table(void)
{
	for (int count = 1; count < ENTROPY_TABLE_SIZE; count++)
		entropy_table[count] = count * log(count);
}

void entropy_prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, fill_table);
}
