#include "study/page.h"

#include "base/file.h"
#include "base/mem.h"
#include "study/plot.h"

struct figure {
	enum study_topic topic;
	const char *title;
	const char *rows; /* what they are */
	struct facts_query query;
	struct plot plot;
	size_t sort_columns; /* the rows descend by the mean of this many columns; 0 keeps their
				order */
	bool table;	     /* a shaded table in place of the plot */
};

static const char *const topics[STUDY_TOPICS] = {
	[STUDY_METHOD] = "Data and method", [STUDY_LEARNERS] = "Learners",
	[STUDY_CLASSES] = "Classes",	    [STUDY_SELECTION] = "Feature selection",
	[STUDY_FEATURES] = "Features",	    [STUDY_SIZE] = "Training size",
	[STUDY_TIMEOUT] = "Flow timeout",   [STUDY_RBF] = "RBF hidden units",
	[STUDY_PACKETS] = "Packets seen",
};

#define ALL SIZE_MAX
#define SUBSETS (FACT_BY(EVALUATOR) | FACT_BY(SEARCH))

/* clang-format off */
static const struct figure figures[] = {
	{ STUDY_METHOD, "Flows of each class", "class",
	  { "data", { "flows", "sampled" }, FACT_BY(CLASS), FACT_BY(MEASURE) },
	  { PLOT_DOTS, HTML_COUNT, .log = true, .wide = true }, .sort_columns = 1 },

	{ STUDY_LEARNERS, "Accuracy, precision and recall", "learner",
	  { "learners", { "accuracy", "precision", "recall" }, FACT_BY(LEARNER), FACT_BY(MEASURE) },
	  { PLOT_DOTS, HTML_SHARE, .wide = true }, .sort_columns = 1 },
	{ STUDY_LEARNERS, "Flows classified a second", "learner",
	  { "learners", { "flows_per_second" }, FACT_BY(LEARNER), FACT_BY(MEASURE) },
	  { PLOT_DOTS, HTML_RATE, .log = true }, .sort_columns = ALL },
	{ STUDY_LEARNERS, "Time to train one model", "learner",
	  { "learners", { "train_seconds" }, FACT_BY(LEARNER), FACT_BY(MEASURE) },
	  { PLOT_DOTS, HTML_SECONDS, .log = true }, .sort_columns = ALL },

	{ STUDY_CLASSES, "Recall over all learners: extremes, quartiles and median", "class",
	  { "classes", { "recall" }, FACT_BY(CLASS), FACT_BY(LEARNER) },
	  { PLOT_BOXES, HTML_SHARE, .wide = true }, .sort_columns = ALL },
	{ STUDY_CLASSES, "Recall by class and learner", "class",
	  { "classes", { "recall" }, FACT_BY(CLASS), FACT_BY(LEARNER) },
	  { .unit = HTML_SHARE, .wide = true }, .sort_columns = ALL, .table = true },

	{ STUDY_SELECTION, "Accuracy by evaluator, as a mean over searches", "learner",
	  { "selection-means", { "accuracy" }, FACT_BY(LEARNER), FACT_BY(EVALUATOR) },
	  { PLOT_DOTS, HTML_SHARE } },
	{ STUDY_SELECTION, "Features kept by evaluator, as a mean over searches", "learner",
	  { "selection-means", { "features" }, FACT_BY(LEARNER), FACT_BY(EVALUATOR) },
	  { PLOT_DOTS, HTML_COUNT } },
	{ STUDY_SELECTION, "Accuracy with each subset", "evaluator, search",
	  { "selection", { "accuracy" }, SUBSETS, FACT_BY(LEARNER) },
	  { .unit = HTML_SHARE, .wide = true }, .table = true },
	{ STUDY_SELECTION, "Features in each subset", "evaluator, search",
	  { "selection", { "features" }, SUBSETS, FACT_BY(LEARNER) },
	  { .unit = HTML_COUNT, .wide = true }, .table = true },
	{ STUDY_SELECTION, "Training time with each subset", "evaluator, search",
	  { "selection", { "train_seconds" }, SUBSETS, FACT_BY(LEARNER) },
	  { .unit = HTML_SECONDS, .wide = true }, .table = true },

	{ STUDY_FEATURES, "How often each feature is chosen, as a mean over evaluators", "feature",
	  { "features", { "chosen" }, FACT_BY(FEATURE), FACT_BY(MEASURE) },
	  { PLOT_BARS, HTML_SHARE }, .sort_columns = ALL },
	{ STUDY_FEATURES, "How often each evaluator chooses it", "feature",
	  { "features", { "chosen" }, FACT_BY(FEATURE), FACT_BY(EVALUATOR) },
	  { PLOT_DOTS, HTML_SHARE }, .sort_columns = ALL },

	{ STUDY_SIZE, "Accuracy against training size", "training flows a class",
	  { "size", { "accuracy" }, FACT_BY(SETTING), FACT_BY(LEARNER) },
	  { PLOT_LINES, HTML_SHARE } },
	{ STUDY_SIZE, "Training time against training size", "training flows a class",
	  { "size", { "train_seconds" }, FACT_BY(SETTING), FACT_BY(LEARNER) },
	  { PLOT_LINES, HTML_SECONDS, .log = true } },

	{ STUDY_TIMEOUT, "Accuracy against flow timeout", "timeout in seconds",
	  { "timeout", { "accuracy" }, FACT_BY(SETTING), FACT_BY(LEARNER) },
	  { PLOT_LINES, HTML_SHARE } },
	{ STUDY_TIMEOUT, "Flows against flow timeout", "timeout in seconds",
	  { "timeout", { "flows" }, FACT_BY(SETTING), FACT_BY(MEASURE) },
	  { PLOT_LINES, HTML_COUNT } },
	{ STUDY_TIMEOUT, "Recall by class, for the first learner and each timeout in seconds", "class",
	  { "timeout-classes", { "recall" }, FACT_BY(CLASS), FACT_BY(LEARNER) | FACT_BY(SETTING) },
	  { PLOT_DOTS, HTML_SHARE, .wide = true }, .sort_columns = ALL },

	{ STUDY_RBF, "Accuracy against hidden units", "hidden units",
	  { "rbf", { "accuracy" }, FACT_BY(SETTING), FACT_BY(EVALUATOR) },
	  { PLOT_LINES, HTML_SHARE } },
	{ STUDY_RBF, "Training time against hidden units", "hidden units",
	  { "rbf", { "train_seconds" }, FACT_BY(SETTING), FACT_BY(EVALUATOR) },
	  { PLOT_LINES, HTML_SECONDS, .log = true } },

	{ STUDY_PACKETS, "Accuracy against packets seen", "packets with payload",
	  { "packets", { "accuracy" }, FACT_BY(SETTING), FACT_BY(LEARNER) },
	  { PLOT_LINES, HTML_SHARE } },
	{ STUDY_PACKETS, "Flows that last that long", "packets with payload",
	  { "packets", { "reached" }, FACT_BY(SETTING), FACT_BY(MEASURE) },
	  { PLOT_LINES, HTML_SHARE } },
};
/* clang-format on */

/* The series' colours are Okabe and Ito's, which the colour-blind can tell apart. */
static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<title>Flow classification study</title>\n<style>\n"
	":root{color-scheme:light dark;--paper:#fff;--ink:#1d2329;--faint:#5d6873;--rule:#dde2e7;"
	"--blue:#0072b2;--pale:#cfe4f2}\n"
	"@media(prefers-color-scheme:dark){:root{--paper:#15191d;--ink:#e3e7eb;--faint:#9aa5b0;"
	"--rule:#333b43;--blue:#4aa3dc;--pale:#21445c}}\n"
	"body{max-width:1100px;margin:2em auto;padding:0 1em;background:var(--paper);"
	"color:var(--ink);font:15px/1.5 system-ui,sans-serif}\n"
	"h1{margin-bottom:.3em}h2{margin:2em 0 .4em;border-bottom:1px solid var(--rule)}\n"
	"p{max-width:54em;overflow-wrap:anywhere}a{color:var(--blue)}\n"
	"nav{display:flex;flex-wrap:wrap;gap:.2em 1.4em}\n"
	".best{display:flex;flex-wrap:wrap;gap:1em;margin:1.4em 0}\n"
	".best div{flex:1 1 12em;padding:.7em 1em;border:1px solid var(--rule);border-radius:6px}\n"
	".best dt{color:var(--faint)}.best dd{margin:0}.best b{font-size:1.4em;margin-right:.3em}\n"
	".figures{display:grid;grid-template-columns:repeat(2,minmax(0,1fr));gap:1.6em 60px}\n"
	"figure{margin:0;break-inside:avoid}figcaption{font-weight:600}.wide{grid-column:1/-1}\n"
	".plot{display:block;width:100%;font-size:12px}\n"
	"@media(max-width:760px){figure{grid-column:1/-1;overflow-x:auto}"
	".wide .plot{min-width:880px}}\n"
	"text{fill:var(--ink);dominant-baseline:central}.value{fill:currentColor}\n"
	".tick{fill:var(--faint);text-anchor:middle}.label{text-anchor:end}\n"
	".rule,.guide{stroke:var(--rule)}.guide{stroke-dasharray:2 3}\n"
	".mark{fill:currentColor;stroke:var(--paper);stroke-width:.7}\n"
	".line{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}\n"
	".bar{fill:var(--blue)}.box{fill:var(--pale);stroke:var(--blue)}\n"
	".whisker{stroke:var(--faint)}.median{stroke:var(--blue);stroke-width:2.5}\n"
	".s0{color:var(--blue)}.s1{color:#d08400}.s2{color:#009e73}.s3{color:#cc79a7}"
	".s4{color:#d55e00}.s5{color:#56b4e9}.s6{color:var(--faint)}\n"
	".legend{min-height:1.5em;margin:.2em 0;font-size:13px}.legend svg{margin-right:.4em;vertical-align:-1px}\n"
	".legend span{display:inline-block;margin-right:1.3em}\n"
	"summary{color:var(--faint);font-size:13px;cursor:pointer}.scroll{overflow-x:auto}\n"
	"table{margin-top:.4em;border-collapse:collapse;font-size:12.5px;"
	"font-variant-numeric:tabular-nums}.wide>.scroll td{width:4.6em}\n"
	"th,td{padding:3px 6px;text-align:right;border-bottom:1px solid var(--rule)}\n"
	"td{white-space:nowrap}th{font-weight:500}thead th{vertical-align:bottom;font-weight:600}\n"
	"th:first-child{text-align:left;white-space:nowrap;max-width:24em;overflow:hidden;"
	"text-overflow:ellipsis}\n"
	".none,footer{color:var(--faint)}footer{margin-top:3em;font-size:13px}\n"
	"</style>\n</head>\n<body>\n<h1>Flow classification study</h1>\n";

static const char foot[] =
	"<footer><p>Made by flowbpf " FLOWBPF_VERSION
	". The paper is Williams, Zander and Armitage, "
	"<cite>Evaluating Machine Learning Algorithms for Automated Network Application "
	"Identification</cite> (2006). The RBF experiment follows Kumaraguru, Prakash and Abraham, "
	"<cite>Performance Analysis of Radial Basis Function Neural Network for Internet Traffic "
	"Classification</cite> (2014).</p></footer>\n</body>\n</html>\n";

static void print_figure(FILE *out, const struct facts *facts, const struct figure *figure)
{
	struct grid grid = facts_grid(facts, &figure->query);

	grid_sort(&grid, figure->sort_columns);
	if (grid.rows.count) {
		fprintf(out, "<figure%s><figcaption>%s</figcaption>\n",
			figure->plot.wide ? " class=\"wide\"" : "", figure->title);
		if (!figure->table) {
			plot_draw(out, &grid, &figure->plot, figure->title, figure->rows);
			fputs("<details><summary>Figures</summary>\n", out);
		}
		html_table(out, &grid, figure->rows, figure->plot.unit, figure->table);
		fputs(figure->table ? "</figure>\n" : "</details></figure>\n", out);
	}
	grid_free(&grid);
}

static void print_topic(FILE *out, const struct study *study, enum study_topic topic)
{
	const struct names *notes = &study->notes[topic];

	fprintf(out, "<h2 id=\"topic%d\">%s</h2>\n", topic, topics[topic]);
	for (size_t i = 0; i < notes->count; i++) {
		fputs(i ? "" : "<p>", out);
		html_text(out, notes->name[i]);
		fputs(i + 1 < notes->count ? "\n" : "</p>\n", out);
	}
	fputs("<div class=\"figures\">\n", out);
	for (const struct figure *figure = figures; figure < figures + ARRAY_SIZE(figures);
	     figure++)
		if (figure->topic == topic)
			print_figure(out, &study->facts, figure);
	fputs("</div>\n", out);
}

static void print_best(FILE *out, const struct facts *facts, const char *title, const char *measure,
		       enum html_unit unit, const char *after)
{
	struct grid grid = facts_grid(
		facts, &(struct facts_query){ "learners", { measure }, FACT_BY(LEARNER), 0 });

	grid_sort(&grid, ALL);
	if (grid.rows.count) {
		size_t best = unit == HTML_SECONDS ? grid.rows.count - 1 : 0;

		fprintf(out, "<div><dt>%s</dt><dd><b>%s</b> ", title, grid.rows.name[best]);
		html_number(out, grid_cell(&grid, best, 0), unit);
		fprintf(out, "%s</dd></div>\n", after);
	}
	grid_free(&grid);
}

static void print_page(FILE *out, const struct study *study)
{
	fputs(head, out);
	fputs("<nav>", out);
	for (int topic = 0; topic < STUDY_TOPICS; topic++)
		fprintf(out, "<a href=\"#topic%d\">%s</a>\n", topic, topics[topic]);
	fputs("</nav>\n<dl class=\"best\">\n", out);
	print_best(out, &study->facts, "Most accurate", "accuracy", HTML_SHARE, "");
	print_best(out, &study->facts, "Fastest to classify", "flows_per_second", HTML_RATE,
		   " flows a second");
	print_best(out, &study->facts, "Fastest to train", "train_seconds", HTML_SECONDS, "");
	fputs("</dl>\n", out);
	for (int topic = 0; topic < STUDY_TOPICS; topic++)
		print_topic(out, study, topic);
	fputs(foot, out);
}

int page_save(const struct study *study, const char *path)
{
	size_t size;
	char *text;
	FILE *out = mem_stream(&text, &size);
	int result;

	print_page(out, study);
	fclose(out);
	result = file_replace(path, text, size);
	free(text);
	return result;
}
