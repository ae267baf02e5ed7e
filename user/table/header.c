/* Finds the delimiter and the header of a CSV or TSV file, or of a Zeek log. */
#include <string.h>

#include "base/mem.h"
#include "table/layout.h"

/* Enough rows to outvote any title. */
#define SAMPLE_ROWS 200
#define ZEEK_FIELDS "#fields\t"

/* netmate-flowcalc writes these, with no header. */
static const char netmate_header[] =
	"srcip,srcport,dstip,dstport,proto,total_fpackets,total_fvolume,total_bpackets,"
	"total_bvolume,min_fpktl,mean_fpktl,max_fpktl,std_fpktl,min_bpktl,mean_bpktl,max_bpktl,"
	"std_bpktl,min_fiat,mean_fiat,max_fiat,std_fiat,min_biat,mean_biat,max_biat,std_biat,"
	"duration,min_active,mean_active,max_active,std_active,min_idle,mean_idle,max_idle,"
	"std_idle,sflow_fpackets,sflow_fbytes,sflow_bpackets,sflow_bbytes,fpsh_cnt,bpsh_cnt,"
	"furg_cnt,burg_cnt,total_fhlen,total_bhlen";
#define NETMATE_COLUMNS 44

/* What a row looks like under one delimiter. */
struct outline {
	struct table_row row;
	struct layout_cursor after;
	size_t cells;
	size_t filled;
	size_t width; /* up to the last filled cell */
	size_t numbers;
	size_t counting; /* numbers that are their own position, as pandas names columns */
	struct cell first;
};

struct sample {
	char delimiter;
	struct outline outline[SAMPLE_ROWS];
	size_t rows;
	size_t usual_cells;
	size_t agreeing; /* the rows that have that many */
};

static void outline_row(struct outline *outline, struct cell_syntax syntax)
{
	const char *end = outline->row.text + outline->row.length;
	const char *at = outline->row.text;
	struct cell cell;
	double value;

	while (at <= end && (at = cell_next(at, end, syntax, &cell))) {
		if (!outline->cells++)
			outline->first = cell;
		if (!cell.length)
			continue;
		outline->filled++;
		outline->width = outline->cells;
		if (number_parse(&cell, (struct number_style){ '.' }, &value) > NUMBER_AMBIGUOUS)
			continue;
		outline->counting += value == outline->numbers;
		outline->numbers++;
	}
}

/* Stops at the first row that cannot be read: indexing reports it if this delimiter wins. */
static void take_sample(struct table *table, char delimiter, struct sample *sample)
{
	struct layout_cursor cursor = lines_start(table);
	struct table_row row;

	table->syntax.delimiter = delimiter;
	*sample = (struct sample){ delimiter };
	while (sample->rows < SAMPLE_ROWS && cursor.at - table->text < 4 * TABLE_MAX_LINE_BYTES &&
	       lines_next(table, &cursor, &row) > 0) {
		sample->outline[sample->rows] = (struct outline){ row, cursor };
		outline_row(&sample->outline[sample->rows++], table->syntax);
	}
	for (size_t i = 0; i < sample->rows; i++) {
		size_t cells = sample->outline[i].cells;
		size_t agreeing = 0;

		for (size_t j = 0; j < sample->rows; j++)
			agreeing += sample->outline[j].cells == cells;
		if (cells > 1 && agreeing >= sample->agreeing) {
			sample->agreeing = agreeing;
			sample->usual_cells = cells;
		}
	}
}

static bool has_names(const struct sample *sample, size_t row)
{
	const struct outline *outline = &sample->outline[row];
	const struct outline *next = row + 1 < sample->rows ? outline + 1 : NULL;

	if (outline->numbers > 1 && outline->counting == outline->numbers &&
	    outline->numbers + 2 >= outline->cells)
		return true;
	return !outline->numbers || (next && 2 * outline->numbers <= next->numbers);
}

/* The first row that spans the table, past any title; or -1. */
static int first_full_row(const struct sample *sample)
{
	size_t widest = 0;

	for (size_t i = 0; i < sample->rows; i++)
		if (sample->outline[i].cells == sample->usual_cells &&
		    sample->outline[i].width > widest)
			widest = sample->outline[i].width;
	for (size_t i = 0; widest && i < sample->rows; i++) {
		const struct outline *outline = &sample->outline[i];
		const struct outline *next = i + 1 < sample->rows ? outline + 1 : NULL;
		bool outdone = next && !next->numbers &&
			       (next->filled > outline->filled || *outline->row.text == '#') &&
			       i + 2 < sample->rows && next[1].numbers;

		if (2 * outline->filled > widest && !outdone)
			return i;
	}
	return -1;
}

static size_t merit(const struct sample *sample)
{
	int at = first_full_row(sample);
	size_t agreeing = sample->agreeing;

	if (at < 0)
		return 0;
	/* Blanks are also found inside names and labels, so they only win by a wide margin. */
	if (sample->delimiter == ' ')
		agreeing /= 2;
	/* A list inside one column splits evenly too, but has no names above it. */
	if (has_names(sample, at))
		agreeing *= 3;
	return agreeing * (TABLE_MAX_LINE_BYTES + 2) + sample->usual_cells;
}

static void choose_delimiter(struct table *table, struct sample *best)
{
	struct sample *sample = mem_alloc(1, sizeof(*sample));

	for (const char *delimiter = ",;\t| "; *delimiter; delimiter++) {
		take_sample(table, *delimiter, sample);
		if (merit(sample) > merit(best))
			*best = *sample;
	}
	table->syntax.delimiter = best->delimiter ?: ',';
	free(sample);
}

static bool starts_with(const struct table_row *row, const char *word)
{
	return row->length > strlen(word) && memcmp(row->text, word, strlen(word)) == 0;
}

static int add_columns(struct table *table, struct table_row header, struct cell_syntax syntax,
		       size_t count)
{
	const char *end = header.text + header.length;
	const char *at = header.text;
	struct cell cell;

	/* NumPy writes the header as a comment. */
	if (starts_with(&header, "# "))
		at += 2;
	for (; count && at <= end; count--) {
		at = cell_next(at, end, syntax, &cell);
		if (!at)
			return table_fail(table, header.line, LAYOUT_OPEN_QUOTE);
		if (!layout_add_column(table, header.line, &cell))
			return -1;
	}
	return 0;
}

static int read_zeek(struct table *table)
{
	struct layout_cursor cursor = lines_start(table);
	const size_t skip = strlen(ZEEK_FIELDS);
	struct table_row row;
	int more;

	table->form = TABLE_ZEEK;
	table->syntax.delimiter = '\t';
	while ((more = lines_next(table, &cursor, &row)) > 0 && *row.text == '#') {
		if (!starts_with(&row, ZEEK_FIELDS))
			continue;
		row.text += skip;
		row.length -= skip;
		if (add_columns(table, row, table->syntax, SIZE_MAX))
			return -1;
		return lines_index(table, cursor, (struct table_row){ 0 });
	}
	return more < 0 ? -1 : err_set("%s: the Zeek log has no #fields line", table->path);
}

static int read_headerless(struct table *table, const struct outline *first)
{
	struct table_row names = { netmate_header, strlen(netmate_header), first->row.line };
	struct layout_cursor cursor = first->after;
	const struct cell label = { "class", strlen("class") };

	if (first->width < NETMATE_COLUMNS || first->width > NETMATE_COLUMNS + 1 ||
	    first->numbers + 3 < first->width || first->numbers + 2 > first->width)
		return table_fail(table, first->row.line,
				  "expected column names but found numbers; add a header line");
	if (add_columns(table, names, (struct cell_syntax){ ',' }, SIZE_MAX) ||
	    (first->width > NETMATE_COLUMNS && !layout_add_column(table, names.line, &label)))
		return -1;
	cursor.at = first->row.text;
	cursor.line = first->row.line;
	return lines_index(table, cursor, (struct table_row){ 0 });
}

/* R's write.table() starts each row with its name, and gives that column no header cell. */
static bool has_row_names(const struct sample *sample, size_t header)
{
	const struct outline *names = &sample->outline[header];

	for (size_t i = header + 1; i < sample->rows; i++) {
		const struct outline *outline = &sample->outline[i];
		uint64_t number = 0;

		if (outline->cells)
			number_add_digits(outline->first.text, &number);
		if (outline->cells != names->cells + 1 || outline->width != outline->cells ||
		    !(number == i - header || (number && outline->first.quote)))
			return false;
	}
	return header + 1 < sample->rows;
}

static int read_sampled(struct table *table, const struct sample *sample)
{
	int at = first_full_row(sample);
	const struct outline *header;

	if (at < 0) {
		if (lines_index(table, lines_start(table), (struct table_row){ 0 }))
			return -1;
		return err_set("%s %s; give a table with a header line and two columns or more",
			       table->path, table->rows ? "has no columns" : "is empty");
	}
	header = &sample->outline[at];
	if (!has_names(sample, at))
		return read_headerless(table, header);
	if (has_row_names(sample, at))
		layout_add_column(table, header->row.line, &(struct cell){ "" });
	if (add_columns(table, header->row, table->syntax, header->width))
		return -1;
	return lines_index(table, header->after, header->row);
}

int header_read(struct table *table)
{
	struct layout_cursor cursor = lines_start(table);
	struct table_row first = { 0 };
	struct sample *sample;
	int result;

	table->syntax.delimiter = ',';
	lines_next(table, &cursor, &first);
	if (starts_with(&first, "#separator") || starts_with(&first, ZEEK_FIELDS))
		return read_zeek(table);
	if (starts_with(&first, LAYOUT_NDPI_HEADER ",") ||
	    starts_with(&first, LAYOUT_NDPI_HEADER "|")) {
		table->form = TABLE_NDPI;
		table->syntax.delimiter = first.text[strlen(LAYOUT_NDPI_HEADER)];
		return add_columns(table, first, table->syntax, SIZE_MAX)
			       ?: lines_index(table, cursor, first);
	}
	sample = mem_alloc(1, sizeof(*sample));
	choose_delimiter(table, sample);
	result = read_sampled(table, sample);
	free(sample);
	return result;
}
