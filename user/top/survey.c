#include "top/survey.h"

#include <string.h>

#include "base/mem.h"
#include "live/remote.h"

#define BATCH 256

/* A table's model is loaded once, and again when its daemon changes or reloads. */
struct seat {
	uint32_t store_id;
	json_int_t pid;
	json_int_t reloads;
	struct judge *judge;
};

struct survey {
	const char *interface;
	char title[128];
	struct seat *seat;
	size_t seats;

	/* The look in progress. */
	struct board *board;
	const struct store *store;
	const struct judge *judge;
	bool judge_is_new;
	struct record waiting[BATCH];
	size_t waiting_count;
};

struct survey *survey_new(const char *interface)
{
	struct survey *survey = mem_alloc(1, sizeof(*survey));

	survey->interface = interface;
	return survey;
}

void survey_free(struct survey *survey)
{
	for (size_t i = 0; i < survey->seats; i++)
		judge_close(survey->seat[i].judge);
	free(survey->seat);
	free(survey);
}

static int choose_judge(struct survey *survey, const struct remote *remote)
{
	const struct seat now = { remote->store->id,
				  json_integer_value(json_object_get(remote->report, "pid")),
				  json_integer_value(json_object_get(remote->report, "reloads")) };
	struct seat *seat;
	size_t at = 0;

	while (at < survey->seats && survey->seat[at].store_id != now.store_id)
		at++;
	if (at == survey->seats) {
		survey->seat = mem_resize(survey->seat, ++survey->seats, sizeof(*seat));
		survey->seat[at] = now;
	}
	seat = &survey->seat[at];
	survey->judge_is_new = !seat->judge || seat->pid != now.pid || seat->reloads != now.reloads;
	if (survey->judge_is_new) {
		judge_close(seat->judge);
		*seat = now;
		seat->judge = remote_judge(remote);
	}
	survey->judge = seat->judge;
	return seat->judge ? 0 : -1;
}

static void judge_waiting(struct survey *survey)
{
	struct record_answer answers[BATCH];

	judge_run(survey->judge, survey->store, survey->waiting, survey->waiting_count, answers);
	for (size_t i = 0; i < survey->waiting_count; i++)
		board_add(survey->board, &survey->waiting[i], answers[i]);
	survey->waiting_count = 0;
}

static int take_records(void *context, const struct record *records, size_t count)
{
	struct survey *survey = context;

	for (const struct record *record = records; record < records + count; record++) {
		if (!(record->flow.side[0].packets | record->flow.side[1].packets))
			continue;
		if (!survey->judge_is_new && board_add_if_idle(survey->board, record))
			continue;
		survey->waiting[survey->waiting_count++] = *record;
		if (survey->waiting_count == BATCH)
			judge_waiting(survey);
	}
	return 0;
}

static int look_at(void *context, struct remote *remote)
{
	struct survey *survey = context;
	size_t used = strlen(survey->title);
	int result;

	if (!used)
		board_begin(survey->board, store_now_us(remote->store));
	snprintf(survey->title + used, sizeof(survey->title) - used, "%s%s%s", used ? ", " : "",
		 json_string_value(json_object_get(remote->report, "interface")) ?: "?",
		 remote->has_daemon ? "" : " (no daemon)");
	if (choose_judge(survey, remote))
		return -1;
	store_read_classes(remote->store);
	survey->store = remote->store;
	result = store_scan(remote->store, take_records, survey);
	judge_waiting(survey);
	return result;
}

int survey_look(struct survey *survey, struct board *board)
{
	int result;

	survey->board = board;
	*survey->title = '\0';
	result = remote_each(survey->interface, look_at, survey);
	if (!*survey->title)
		board_begin(board, 0);
	return result;
}

const char *survey_title(const struct survey *survey)
{
	return survey->title;
}
