// SPDX-License-Identifier: LGPL-2.1-or-later
/* perfctr serve: the counts of CPUs and cgroups, for Prometheus. */
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/listing.h"
#include "cli/subcommand.h"
#include "count/monitor.h"
#include "lib/util/text.h"
#include "plugin.h"
#include "plugins/http.h"

#define NS_PER_MS 1000000ULL
/* A new cgroup is counted from when it is found. */
#define SCAN_MS 1000
#define DEFAULT_FILE_MS 15000

struct server {
	const struct options *options;
	struct selection selection;
	struct monitor monitor;
	const struct http_calls *http;
	int fd;
	bool has_warned;
};

static int write_page(FILE *out, void *data)
{
	struct server *server = data;
	struct monitor *monitor = &server->monitor;
	int error = monitor_update(monitor);

	if (error)
		return error;
	prometheus_write(out, &server->selection, "cpu", monitor->cpus,
			 monitor->nr_cpus);
	if (!monitor->has_cgroups)
		return 0;
	prometheus_write(out, &server->selection, "cgroup", monitor->cgroups,
			 monitor->nr_cgroups);
	fprintf(out,
		"# HELP perfctr_cgroups_left_out Cgroups that are counted only in their ancestors.\n"
		"# TYPE perfctr_cgroups_left_out gauge\nperfctr_cgroups_left_out %u\n",
		monitor->nr_refused);
	if (monitor->nr_refused && !server->has_warned)
		warn_user("leaving out a cgroup: %s",
			  counting_explain_cgroup(monitor->refusal));
	server->has_warned |= monitor->nr_refused;
	return 0;
}

static int write_file(struct server *server)
{
	struct listing listing = {};
	int error = listing_open(&listing, server->options, NULL);

	if (error)
		return error;
	error = write_page(listing.stream, server);
	listing.has_written = !error;
	if (error)
		error = fail("cannot read the counts: %s", strerror(-error));
	return listing_close(&listing) ?: error;
}

/* PORT, HOST:PORT or [IPV6]:PORT. Only an address that is written out leaves loopback. */
static int look_up(const char *given, struct addrinfo **found)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM,
					.ai_flags = AI_NUMERICSERV };
	char *host = text_trim(strdupa(given)), *colon = strrchr(host, ':');
	char *port = colon ? colon + 1 : host, *end;
	int error;

	if (strtoul(port, &end, 10) > 65535 || *end || end == port)
		return fail_usage(
			"--listen takes a port, or an address and a port like 0.0.0.0:9738, not '%s'",
			given);
	if (colon)
		colon[-(colon > host && colon[-1] == ']')] = '\0';
	error = getaddrinfo(colon && *host ? host + (*host == '[') :
					     "127.0.0.1",
			    port, &hints, found);
	return error ? fail("cannot find the address %s: %s", given,
			    gai_strerror(error)) :
		       0;
}

static void announce(int fd)
{
	char host[NI_MAXHOST], port[NI_MAXSERV];
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);

	if (!getsockname(fd, (struct sockaddr *)&address, &size) &&
	    !getnameinfo((struct sockaddr *)&address, size, host, sizeof(host),
			 port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV))
		tell_user(strchr(host, ':') ? "serving http://[%s]:%s/metrics" :
					      "serving http://%s:%s/metrics",
			  host, port);
}

static int start_http(struct server *server, const char *given)
{
	struct addrinfo *address;
	int fd, error = look_up(given, &address);

	if (error)
		return error;
	fd = socket(address->ai_family,
		    SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 },
		       sizeof(int)) ||
	    bind(fd, address->ai_addr, address->ai_addrlen) ||
	    listen(fd, SOMAXCONN))
		error = fail(
			"cannot listen on %s: %m; choose another with --listen",
			given);
	freeaddrinfo(address);
	if (error)
		return error;
	signal(SIGPIPE, SIG_IGN);
	server->http = plugin_calls("http", "serve HTTP");
	server->fd = server->http->start(fd, write_page, server);
	if (server->fd < 0)
		return fail("cannot start the HTTP server: %m");
	announce(fd);
	return 0;
}

static int ms_until(uint64_t due_ns)
{
	uint64_t now = now_ns();

	return due_ns > now ? (due_ns - now + NS_PER_MS - 1) / NS_PER_MS : 0;
}

static int serve(struct server *server, struct launch *signals)
{
	const struct options *options = server->options;
	uint64_t scan_ns = 0, file_ns = 0;
	int error = 0, wait_ms;

	do {
		if (!ms_until(scan_ns)) {
			if (monitor_scan(&server->monitor))
				return fail("cannot follow the cgroups");
			scan_ns = now_ns() + SCAN_MS * NS_PER_MS;
		}
		if (options->output && !ms_until(file_ns)) {
			error = write_file(server);
			file_ns = now_ns() +
				  (options->interval_ms ?: DEFAULT_FILE_MS) *
					  NS_PER_MS;
		}
		/* As unsigned, -1 is the longest. */
		wait_ms = server->http ? server->http->run() : -1;
		wait_ms = MIN((unsigned int)wait_ms,
			      (unsigned int)ms_until(scan_ns));
		if (options->output)
			wait_ms = MIN(wait_ms, ms_until(file_ns));
	} while (!error &&
		 launch_wait(signals, server->fd, wait_ms) != LAUNCH_DONE);
	return error;
}

static int open_counters(struct server *server)
{
	const struct options *options = server->options;
	bool has_cgroups = cgroup_mount() || options->cgroups ||
			   options->cgroup_patterns;
	struct cgroup_list list = {};
	int error = monitor_choose_events(&server->selection, options,
					  PERFCTR_PLAN_CPUS);

	if (!error && has_cgroups)
		error = cgroup_list_find(&list, options->cgroups,
					 options->cgroup_patterns, false);
	if (!error && has_cgroups && !list.count)
		warn_user("none of those cgroups is there yet");
	cgroup_list_free(&list);
	if (error)
		return error;
	if (!monitor_open(&server->monitor, &server->selection, options,
			  has_cgroups))
		return 0;
	if (perfctr_error_refusal()->reason == PERFCTR_REASON_NEEDS_CPUS &&
	    !options->cgroups && !options->cgroup_patterns) {
		warn_user(
			"leaving out the cgroups, which have no uncore or energy events");
		if (!monitor_open(&server->monitor, &server->selection, options,
				  false))
			return 0;
	}
	return counting_fail_open(&server->monitor.counting, false);
}

static int run_serve(const struct options *options)
{
	struct server server = { .options = options, .fd = -1 };
	struct launch signals = {};
	int error;

	if (options->interval_ms && !options->output)
		return fail_usage(
			"-I is for the file of -o; over HTTP, each scrape reads the counts");
	error = open_counters(&server) ?: launch_start(&signals);
	if (!error && (options->listen || !options->output))
		error = start_http(&server, options->listen ?: DEFAULT_LISTEN);
	if (!error)
		error = serve(&server, &signals);
	if (server.fd >= 0)
		server.http->stop();
	monitor_close(&server.monitor);
	selection_free(&server.selection);
	return error;
}

static const char *const formats[] = { "prometheus", NULL };

SUBCOMMAND(
	serve, .summary = "offer the counts of CPUs and cgroups to Prometheus",
	.help = "Offer counts and metrics, by CPU and by cgroup, at http://" DEFAULT_LISTEN
		"/metrics. Needs CAP_PERFMON.\v"
		"With -o it keeps a file for node_exporter instead, and replaces that every 15 seconds.",
	.formats = formats, .run = run_serve);
