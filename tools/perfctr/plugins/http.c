// SPDX-License-Identifier: LGPL-2.1-or-later
#include "http.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

#define MAX_CONNECTIONS 64
#define IDLE_SECONDS 120

static struct MHD_Daemon *server;
static http_page_fn *write_page;

static unsigned int write_body(FILE *out, const char *url, const char *method,
			       void *data)
{
	int error;

	if (strcmp(method, "GET") && strcmp(method, "HEAD"))
		return MHD_HTTP_METHOD_NOT_ALLOWED;
	if (strcmp(url, "/metrics")) {
		fputs("perfctr serves its counts at /metrics\n", out);
		return strcmp(url, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK;
	}
	error = write_page(out, data);
	if (!error)
		return MHD_HTTP_OK;
	fprintf(out, "cannot read the counts: %s\n", strerror(-error));
	return MHD_HTTP_INTERNAL_SERVER_ERROR;
}

static enum MHD_Result answer(void *data, struct MHD_Connection *connection,
			      const char *url, const char *method,
			      const char *version, const char *upload,
			      size_t *upload_size, void **request)
{
	struct MHD_Response *response = NULL;
	enum MHD_Result result;
	unsigned int status;
	char *body = NULL;
	size_t size;
	FILE *out;

	(void)version, (void)upload;
	/* An answer before the end of the request would close the connection. */
	if (!*request || *upload_size) {
		*request = connection;
		*upload_size = 0;
		return MHD_YES;
	}
	out = open_memstream(&body, &size);
	if (!out)
		return MHD_NO;
	status = write_body(out, url, method, data);
	if (!(ferror(out) | fclose(out)))
		response = MHD_create_response_from_buffer(
			size, body, MHD_RESPMEM_MUST_FREE);
	if (!response) {
		free(body);
		return MHD_NO;
	}
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static int start(int listener, http_page_fn *page, void *data)
{
	write_page = page;
	server = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, data,
				  MHD_OPTION_LISTEN_SOCKET, listener,
				  MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
				  MHD_OPTION_END);
	return server ? MHD_get_daemon_info(server, MHD_DAEMON_INFO_EPOLL_FD)
				->epoll_fd :
			-1;
}

static int run(void)
{
	MHD_UNSIGNED_LONG_LONG ms;

	MHD_run(server);
	return MHD_get_timeout(server, &ms) == MHD_YES ? (int)ms : -1;
}

static void stop(void)
{
	MHD_stop_daemon(server);
}

TOOL_PLUGIN(struct http_calls) = { start, run, stop };
