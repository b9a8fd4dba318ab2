// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A flame graph in one SVG file. Each frame is an <svg> of its own, placed in
 * percent, so it clips its own text and the graph fits any window. The script
 * only adds zoom and search.
 */
#include <inttypes.h>
#include <math.h>

#include "hotspots.h"
#include "lib/util/number.h"
#include "lib/util/quote.h"

#define ROW_HEIGHT 18
#define TOP_MARGIN 74
#define BOTTOM_MARGIN 30
/* Narrower frames are left out, which bounds the frames in a row. */
#define MIN_PERCENT 0.02

static const char style[] =
	"text { font: 12px sans-serif; fill: #111 }\n"
	"#heading { font-size: 16px; font-weight: bold }\n"
	"#hint { fill: #555 }\n"
	"#search { fill: #0645ad; cursor: pointer }\n"
	"#frames svg { cursor: pointer }\n"
	"#frames rect { stroke: #fff }\n"
	"#frames svg:hover rect { stroke: #111 }\n"
	"#frames .match rect { fill: #d9a3ff }\n"
	"#frames .caller { opacity: .55 }\n"
	"#frames .narrow text, #frames .hidden { display: none }\n";

static const char script[] =
	"const byId = id => document.getElementById(id);\n"
	"const frames = [...byId('frames').children].map(node => ({\n"
	"  node, x: +node.dataset.x, width: +node.dataset.width,\n"
	"  y: +node.getAttribute('y'),\n"
	"  name: node.querySelector('text').textContent\n"
	"}));\n"
	"const whole = frames[0];\n"
	"let focus = whole;\n"
	"function zoom(to) {\n"
	"  focus = to;\n"
	"  for (const frame of frames) {\n"
	"    const left = Math.max(frame.x, to.x);\n"
	"    const right = Math.min(frame.x + frame.width, to.x + to.width);\n"
	"    const share = Math.max(right - left, 0) / to.width;\n"
	"    frame.node.setAttribute('x', 100 * (left - to.x) / to.width + '%');\n"
	"    frame.node.setAttribute('width', 100 * share + '%');\n"
	"    frame.node.classList.toggle('hidden', !share);\n"
	"    frame.node.classList.toggle('caller', frame.y > to.y);\n"
	"    frame.node.classList.toggle('narrow', share * innerWidth < 24);\n"
	"  }\n"
	"}\n"
	"function search(text) {\n"
	"  let end = 0, sum = 0;\n"
	"  for (const frame of frames) {\n"
	"    const match = !!text && frame != whole &&\n"
	"      frame.name.toLowerCase().includes(text.toLowerCase());\n"
	"    frame.node.classList.toggle('match', match);\n"
	"    if (match && frame.x >= end) {\n"
	"      sum += frame.width;\n"
	"      end = frame.x + frame.width;\n"
	"    }\n"
	"  }\n"
	"  byId('search').textContent = text ?\n"
	"    `${text}: ${(100 * sum / whole.width).toFixed(2)}%` : 'Search';\n"
	"}\n"
	"const ask = () => search(prompt('Highlight names that contain:'));\n"
	"for (const frame of frames) {\n"
	"  frame.node.onclick = () => zoom(frame);\n"
	"  frame.node.onmouseenter = () => byId('detail').textContent =\n"
	"    frame.node.querySelector('title').textContent;\n"
	"}\n"
	"byId('search').onclick = ask;\n"
	"onkeydown = event => {\n"
	"  if (event.key == '/') { event.preventDefault(); ask(); }\n"
	"  if (event.key == 'Escape') { zoom(whole); search(''); }\n"
	"};\n"
	"onresize = () => zoom(focus);\n"
	"zoom(whole);\n";

static bool is_visible(const struct flame_graph *graph,
		       const struct call_node *node)
{
	return percent_of(graph->root, events_in(node)) >= MIN_PERCENT;
}

static int count_rows(const struct flame_graph *graph,
		      const struct call_node *parent)
{
	int most = 0;

	call_node_for_each_child(node, parent) {
		int rows = is_visible(graph, node) ? count_rows(graph, node) :
						     0;

		most = rows > most ? rows : most;
	}
	return most + 1;
}

/* Warm, and the same for a name in every graph; threads are grey. */
static void print_colour(FILE *out, const struct label *label)
{
	uint32_t hash = 0;

	if (!label || !label->module) {
		fputs("#cfd6dd", out);
		return;
	}
	for (const char *c = label->name; *c; c++)
		hash = (hash + (unsigned char)*c) * 2654435761U;
	fprintf(out, "#%02x%02x%02x", 240 + (hash >> 28),
		130 + (hash >> 16) % 100, 70 + (hash >> 8) % 40);
}

/* Red for more and blue for less, the deeper the more of the frame that is. */
static void print_diff_colour(FILE *out, const struct call_node *node)
{
	double change = (double)node->amounts[DIFF_B].total -
			node->amounts[DIFF_A].total;
	int pale = 235 - 140 * fabs(change) / events_in(node);

	fprintf(out, "#%02x%02x%02x", change < 0 ? pale : 235, pale,
		change > 0 ? pale : 235);
}

static void print_frame(FILE *out, const struct flame_graph *graph,
			const struct call_node *node, uint64_t x, int y)
{
	struct label *label = node->parent ? node->label : NULL;
	const char *name = label ? label_frame_name(label) : "all";
	double share = percent_of(graph->root, events_in(node));

	fprintf(out,
		"<svg x=\"%.4f%%\" y=\"%d\" width=\"%.4f%%\" height=\"%d\" data-x=\"%" PRIu64
		"\" data-width=\"%" PRIu64 "\"><title>",
		percent_of(graph->root, x), y, share, ROW_HEIGHT, x,
		events_in(node));
	if (graph->is_diff)
		fprintf(out, "%s to %s ",
			number_grouped(node->amounts[DIFF_A].total, 0).text,
			number_grouped(node->amounts[DIFF_B].total, 0).text);
	else
		fprintf(out, "%.2f%% ", share);
	quote_xml(out, name);
	if (label && label->module && *label->module->path) {
		fputs(" in ", out);
		quote_xml(out, basename(label->module->path));
	}
	fputs("</title><rect width=\"100%\" height=\"100%\" fill=\"", out);
	if (graph->is_diff)
		print_diff_colour(out, node);
	else
		print_colour(out, label);
	fputs("\"/><text x=\"4\" y=\"13\">", out);
	quote_xml(out, name);
	fputs("</text></svg>\n", out);

	call_node_for_each_child(child, node) {
		if (is_visible(graph, child))
			print_frame(out, graph, child, x, y - ROW_HEIGHT);
		x += events_in(child);
	}
}

void print_flame_graph(const struct flame_graph *graph, FILE *out)
{
	int bottom = TOP_MARGIN + ROW_HEIGHT * count_rows(graph, graph->root);

	hotspots_sort(graph->root);
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" version=\"1.1\" width=\"100%%\" height=\"%d\">\n"
		"<style>\n%s</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		"<text id=\"heading\" x=\"1%%\" y=\"24\">",
		bottom + BOTTOM_MARGIN, style);
	quote_xml(out, graph->heading);
	fputs("</text>\n<text id=\"coverage\" x=\"1%\" y=\"43\">", out);
	quote_xml(out, graph->note);
	fprintf(out,
		"</text>\n"
		"<text id=\"hint\" x=\"1%%\" y=\"61\">Click a frame to zoom, / to search, Esc to reset.</text>\n"
		"<text id=\"search\" x=\"99%%\" y=\"24\" text-anchor=\"end\">Search</text>\n"
		"<text id=\"detail\" x=\"1%%\" y=\"%d\"/>\n",
		bottom + ROW_HEIGHT);
	if (events_in(graph->root)) {
		fputs("<svg id=\"frames\" x=\"1%\" width=\"98%\">\n", out);
		print_frame(out, graph, graph->root, 0, bottom - ROW_HEIGHT);
		fprintf(out, "</svg>\n<script><![CDATA[\n%s]]></script>\n",
			script);
	}
	fputs("</svg>\n", out);
}
