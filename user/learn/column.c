#include "learn/column.h"

#include "base/mem.h"

struct column column_sort(const struct dataset *data, const struct ranks_column *ranked)
{
	struct column_point *point = mem_resize(NULL, data->rows, sizeof(*point));
	uint32_t *next = mem_alloc(ranked->distinct + 1, sizeof(*next));
	const uint32_t *rank = ranked->rank;
	size_t count;

	for (size_t row = 0; row < data->rows; row++)
		if (rank[row] != RANK_MISSING && data->weight[row] > 0)
			next[rank[row] + 1]++;
	for (size_t r = 0; r < ranked->distinct; r++)
		next[r + 1] += next[r];
	count = next[ranked->distinct];
	for (size_t row = 0; row < data->rows; row++)
		if (rank[row] != RANK_MISSING && data->weight[row] > 0)
			point[next[rank[row]]++] = (struct column_point){ ranked->value[rank[row]],
									  row, data->label[row] };
	free(next);
	return (struct column){ point, count };
}
