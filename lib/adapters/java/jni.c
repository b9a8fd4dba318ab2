// SPDX-License-Identifier: LGPL-2.1-or-later
/* The native methods of com.intel.sea.IntelSEAPI. */
#include <jni.h>

#include "lib/profile/regions/emit.h"

#define METHOD(type, name) \
	JNIEXPORT type JNICALL Java_com_intel_sea_IntelSEAPI_##name
#define JNI_ARGUMENTS                        \
	JNIEnv *env __attribute__((unused)), \
		jclass class __attribute__((unused))

/* Over the tracer's limit, so that it warns of a string that is too long. */
#define MAX_CHARACTERS TRACE_MAX_TEXT
#define TEXT_SIZE (TRACE_MAX_TEXT + 8)

static __thread struct track *current_track;

static char *put_utf8(char *next, uint32_t code)
{
	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more =
		(code >= 0x80 || !code) + (code >= 0x800) + (code >= 0x10000);

	*next++ = leads[more] | code >> 6 * more;
	while (more--)
		*next++ = 0x80 | (code >> 6 * more & 0x3f);
	return next;
}

/* JNI's own "UTF" would spell a character above U+FFFF as two halves. */
static const char *text_of(JNIEnv *env, jstring string, char text[TEXT_SIZE])
{
	jsize length = string ? (*env)->GetStringLength(env, string) : 0;
	jchar units[MAX_CHARACTERS];
	char *next = text;

	if (length > MAX_CHARACTERS)
		length = MAX_CHARACTERS;
	if (length)
		(*env)->GetStringRegion(env, string, 0, length, units);
	for (jsize i = 0; i < length && next < text + TRACE_MAX_TEXT; i++) {
		uint32_t code = units[i];

		if ((code & 0xfc00) == 0xd800 && i + 1 < length &&
		    (units[i + 1] & 0xfc00) == 0xdc00)
			code = 0x10000 + ((code & 0x3ff) << 10) +
			       (units[++i] & 0x3ff);
		next = put_utf8(next, code);
	}
	*next = '\0';
	return text;
}

/* An id counts within its domain, and 0 is none. */
static struct trace_id id_in(const char *domain, jlong number)
{
	struct trace_id id = { 0 };

	for (; number && *domain; domain++)
		id.parts[0] = id.parts[0] * 257 + (unsigned char)*domain;
	id.parts[1] = number;
	return id;
}

static void emit(JNIEnv *env, jstring domain, jstring name, jlong number,
		 jlong parent, struct emission emission)
{
	char domain_text[TEXT_SIZE], name_text[TEXT_SIZE];
	struct perfctr_site site = { .domain =
					     text_of(env, domain, domain_text),
				     .name = text_of(env, name, name_text) };
	struct trace_id id = id_in(site.domain, number);
	struct trace_id other = id_in(site.domain, parent);

	emission.site = &site;
	emission.track = current_track;
	emission.id = number ? &id : NULL;
	perfctr_tracer_emit(&emission);
	if (!parent)
		return;
	emission.type = TRACE_RELATION;
	emission.detail = TRACE_CHILD_OF;
	emission.payload_type = TRACE_OTHER_ID;
	emission.other = &other;
	perfctr_tracer_emit(&emission);
}

METHOD(jboolean, start)(JNI_ARGUMENTS)
{
	return perfctr_tracer_start();
}

METHOD(jlong, now)(JNI_ARGUMENTS)
{
	return perfctr_tracer_now();
}

METHOD(void, begin)
(JNI_ARGUMENTS, jstring domain, jstring name, jlong ns, jlong id, jlong parent)
{
	emit(env, domain, name, id, parent,
	     (struct emission){ .type = TRACE_TASK_BEGIN, .ns = ns });
}

METHOD(void, end)(JNI_ARGUMENTS, jlong ns)
{
	perfctr_tracer_emit(&(struct emission){
		.type = TRACE_TASK_END, .ns = ns, .track = current_track });
}

METHOD(void, mark)
(JNI_ARGUMENTS, jstring domain, jstring name, jint scope, jlong ns, jlong id)
{
	emit(env, domain, name, id, 0,
	     (struct emission){
		     .type = TRACE_MARKER, .detail = scope, .ns = ns });
}

METHOD(void, count)
(JNI_ARGUMENTS, jstring domain, jstring name, jdouble value, jlong ns)
{
	emit(env, domain, name, 0, 0,
	     (struct emission){ .type = TRACE_COUNTER,
				.payload_type = TRACE_REAL,
				.real = value,
				.ns = ns });
}

METHOD(void, setTrack)(JNI_ARGUMENTS, jstring group, jstring name)
{
	char group_text[TEXT_SIZE], name_text[TEXT_SIZE];

	current_track = NULL;
	if (name)
		current_track = perfctr_tracer_track(
			group ? text_of(env, group, group_text) : "tracks",
			text_of(env, name, name_text));
}
