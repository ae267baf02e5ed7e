#include "label/file.h"

#include <ctype.h>
#include <math.h>
#include <netinet/in.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/mem.h"
#include "label/address.h"

/* Above this, a count since 1970 is in a smaller unit: as seconds it is the year 5138. */
#define LATEST_SECOND 1e11
#define MAX_SPELLINGS 10

enum field {
	SRC_IP,
	DST_IP,
	SRC_PORT,
	DST_PORT,
	PROTOCOL,
	START,
	LABEL,
	FIELDS
};

/* Ours first, then those of ndpiReader, Zeek, NFStream, CICFlowMeter, Argus and nfdump. */
static const char *const spellings[FIELDS][MAX_SPELLINGS] = {
	[SRC_IP] = { "src_ip", "id.orig_h", "source_ip", "src_addr", "source_address", "sa",
		     "src" },
	[DST_IP] = { "dst_ip", "id.resp_h", "destination_ip", "dest_ip", "dst_addr",
		     "destination_address", "da", "dst" },
	[SRC_PORT] = { "src_port", "id.orig_p", "source_port", "sport", "sp" },
	[DST_PORT] = { "dst_port", "id.resp_p", "destination_port", "dest_port", "dport", "dp" },
	[PROTOCOL] = { "protocol", "proto", "pr" },
	[START] = { "start", "first_seen", "ts", "bidirectional_first_seen_ms", "start_time" },
	[LABEL] = { "label", "class", "ndpi_proto", "service", "application_name", "app",
		    "application" },
};

/* What to take of the label's cell. */
enum part {
	WHOLE,
	NDPI_PROTOCOL,
	NDPI_APP,
	ZEEK_SERVICES
};

struct reader {
	const struct table *table;
	int column[FIELDS]; /* or -1 */
	enum part part;
	struct cell *cells;
	uint32_t line;
};

int label_protocol_number(const struct cell *cell)
{
	static const struct {
		const char *name;
		int number;
	} protocols[] = {
		{ "tcp", IPPROTO_TCP },		 { "udp", IPPROTO_UDP },   { "icmp", IPPROTO_ICMP },
		{ "igmp", IPPROTO_IGMP },	 { "gre", IPPROTO_GRE },   { "esp", IPPROTO_ESP },
		{ "ipv6-icmp", IPPROTO_ICMPV6 }, { "sctp", IPPROTO_SCTP },
	};

	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++)
		if (cell_is(cell, protocols[i].name))
			return protocols[i].number;
	return -1;
}

static int find_label_column(struct reader *reader, const char *name)
{
	const struct table *table = reader->table;
	int *label = &reader->column[LABEL];
	bool unnamed = false;

	if (*label >= 0 && *label == table_find(table, "ndpi_proto") &&
	    (!name || (strcmp(name, "app") == 0 && table_find(table, name) < 0)))
		reader->part = name ? NDPI_APP : NDPI_PROTOCOL;
	else if (name && (*label = table_find(table, name)) < 0)
		return err_set("%s has no column '%s'; check --label-column", table->path, name);
	if (*label < 0) {
		*label = table->columns - 1;
		unnamed = true;
	}
	if (*label == table_find(table, "service"))
		reader->part = ZEEK_SERVICES;
	for (int field = 0; !name && field < LABEL; field++)
		if (reader->column[field] == *label)
			return err_set("%s has no column 'label'; name one with --label-column",
				       table->path);
	if (unnamed)
		err_note(
			"%s has no column 'label', so its last, '%s', gives the labels; --label-column names another",
			table->path, table->column[*label].name);
	return 0;
}

static int find_columns(struct reader *reader, const char *label_name)
{
	const struct table *table = reader->table;
	int named = label_name ? table_find(table, label_name) : -1;

	for (int field = 0; field < FIELDS; field++) {
		int *column = &reader->column[field];

		*column = -1;
		for (const char *const *name = spellings[field]; *name && *column < 0; name++) {
			*column = table_find(table, *name);
			if (field == PROTOCOL && *column == named)
				*column = -1;
		}
		if (*column < 0 && field < PROTOCOL)
			return err_set(
				"%s has no column '%s'; a label file needs src_ip, src_port, "
				"dst_ip, dst_port and label",
				table->path, spellings[field][0]);
	}
	return find_label_column(reader, label_name);
}

static const struct cell *cell_of(const struct reader *reader, enum field field)
{
	static const struct cell absent = { "" };

	return reader->column[field] < 0 ? &absent : &reader->cells[reader->column[field]];
}

static int refuse(const struct reader *reader, enum field field, const char *expected)
{
	return table_fail(reader->table, reader->line, "'%.*s' in column '%s' is not %s",
			  CELL_SHOWN(cell_of(reader, field)),
			  reader->table->column[reader->column[field]].name, expected);
}

/* The whole number in a cell, from 0 to `max`, or -1. */
static int whole_in(const struct reader *reader, enum field field, int max)
{
	const struct cell *cell = cell_of(reader, field);
	struct number_style style = reader->table->numbers;
	double value;

	if (number_parse(cell, style, &value) == NUMBER_AMBIGUOUS || value != floor(value)) {
		/* A port has no decimals, so any mark in it stands between thousands. */
		style = (struct number_style){ memchr(cell->text, ',', cell->length) ? '.' : ',',
					       true };
		number_parse(cell, style, &value);
	}
	return value >= 0 && value <= max && value == floor(value) ? (int)value : -1;
}

static int64_t parse_rfc3339(const struct cell *cell)
{
	char *text = cell_string(cell);
	int64_t start_us = LABEL_NO_TIME;
	struct tm time = { 0 };
	char *at = strptime(text, "%Y-%m-%d", &time);

	if (at && *at && (at = strptime(at + 1, "%H:%M:%S", &time))) {
		double fraction = *at == '.' ? strtod(at, &at) : 0;
		long offset = strptime(at, " %z", &time) ? time.tm_gmtoff : 0;

		if (fraction < 1)
			start_us = llround((timegm(&time) - offset + fraction) * US_PER_SECOND);
	}
	free(text);
	return start_us;
}

/* A time in another form counts as none, which at worst leaves a reused 5-tuple disputed. */
static int64_t read_start(const struct reader *reader)
{
	const struct cell *cell = cell_of(reader, START);
	double seconds;

	if (!cell->length)
		return LABEL_NO_TIME;
	if (number_parse(cell, reader->table->numbers, &seconds) != NUMBER_PLAIN || seconds < 0)
		return parse_rfc3339(cell);
	while (seconds > LATEST_SECOND)
		seconds /= 1000;
	return llround(seconds * US_PER_SECOND);
}

/* Zeek lists a connection's services in no fixed order. */
static void sort_services(char *list)
{
	struct names services = { 0 };

	for (char *rest = list; rest;)
		names_add(&services, strsep(&rest, ","));
	names_sort(&services);
	for (size_t i = 0; i < services.count; i++)
		list = stpcpy(stpcpy(list, i ? "," : ""), services.name[i]);
	names_free(&services);
}

/* nDPI writes PROTOCOL.App, or one name alone. */
static const char *ndpi_part(char *text, enum part part)
{
	char *dot = strchr(text, '.');
	char *to = text;

	for (const char *at = text; *at; at++)
		if (*at != '\n' && *at != '\r')
			*to++ = tolower((unsigned char)*at);
	*to = '\0';
	if (dot && (dot = strchr(text, '.'))) {
		*dot = '\0';
		if (part == NDPI_APP || strcmp(text, "unknown") == 0)
			text = dot + 1;
	}
	return strcmp(text, "unknown") == 0 ? "" : text;
}

static int read_label(const struct reader *reader, struct names *labels, int32_t *number)
{
	const struct cell *cell = cell_of(reader, LABEL);
	const char *label;
	char *text;

	*number = -1;
	if (cell_is_missing(cell) || cell_is(cell, "-") || cell_is(cell, "(empty)"))
		return 0;
	text = table_name(reader->table, reader->line, cell);
	if (!text)
		return -1;
	label = text;
	if (reader->part == ZEEK_SERVICES)
		sort_services(text);
	else if (reader->part != WHOLE)
		label = ndpi_part(text, reader->part);
	if (*label)
		*number = names_add(labels, label);
	free(text);
	return 0;
}

/* Returns 1 for a row of another protocol. */
static int read_protocol(const struct reader *reader, struct flow_key *key)
{
	const struct cell *cell = cell_of(reader, PROTOCOL);
	int protocol = label_protocol_number(cell);
	double unused;

	if (number_parse(cell, reader->table->numbers, &unused) == NUMBER_MISSING)
		return 0;
	if (protocol < 0)
		protocol = whole_in(reader, PROTOCOL, UINT8_MAX);
	if (protocol < 0 &&
	    (!isalpha((unsigned char)*cell->text) || memchr(cell->text, ' ', cell->length)))
		return refuse(reader, PROTOCOL, "a protocol, such as tcp or 6");
	key->protocol = protocol;
	return protocol != IPPROTO_TCP && protocol != IPPROTO_UDP;
}

static int read_row(const struct reader *reader, struct label_rows *rows)
{
	struct label_row row = { .start_us = read_start(reader) };
	int other_protocol = read_protocol(reader, &row.key);
	struct address_readings ends[2];

	if (other_protocol)
		return other_protocol < 0 ? -1 : 0;
	for (int end = 0; end < 2; end++) {
		int port = whole_in(reader, SRC_PORT + end, UINT16_MAX);

		address_read(cell_of(reader, SRC_IP + end), &ends[end]);
		if (!ends[end].count)
			return refuse(reader, SRC_IP + end, "an IP address");
		if (port < 0)
			return refuse(reader, SRC_PORT + end, "a port from 0 to 65535");
		row.key.port[end] = port;
	}
	if (ends[0].ip_version != ends[1].ip_version)
		return refuse(reader, DST_IP, "of the source's IP version");
	row.key.ip_version = ends[0].ip_version;
	if (read_label(reader, &rows->labels, &row.label))
		return -1;
	/* With a time, a row without a label keeps its flow from taking a neighbour's. */
	if (row.label < 0 && row.start_us == LABEL_NO_TIME)
		return 0;
	for (size_t i = 0; i < ends[0].count * ends[1].count; i++) {
		row.key.address[0] = ends[0].address[i % ends[0].count];
		row.key.address[1] = ends[1].address[i / ends[0].count];
		mem_reserve(rows->row, rows->capacity, rows->count + 1);
		rows->row[rows->count++] = row;
	}
	return 0;
}

int label_file_read(const struct table *table, const char *column, struct label_rows *rows)
{
	struct reader reader = { table };
	int result = find_columns(&reader, column);

	reader.cells = mem_alloc(table->columns, sizeof(*reader.cells));
	for (size_t i = 0; !result && i < table->rows; i++) {
		reader.line = table->row[i].line;
		result = table_cells(table, i, reader.cells) ?: read_row(&reader, rows);
	}
	free(reader.cells);
	return result;
}

void label_rows_free(struct label_rows *rows)
{
	names_free(&rows->labels);
	free(rows->row);
}
