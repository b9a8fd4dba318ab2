/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Regions and sets as objects, for C++11 and later.
 *
 *	perfctr::region region("parse");		// needs libperfctr-profile
 *	perfctr::set set("instructions,cycles");	// needs libperfctr
 *
 * With PERFCTR_DISABLE defined, neither makes a call or needs a library.
 */
#ifndef PERFCTR_CXX_H
#define PERFCTR_CXX_H

#include <perfctr/regions.h>
#include <perfctr/set.h>

#ifdef __cplusplus
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>

/* The files of one program may differ in this, so each kind has its own symbols. */
#ifdef PERFCTR_DISABLE
#define PERFCTR_CXX_KIND disabled
#define PERFCTR_CXX_CALL(call, otherwise) (false ? (call) : (otherwise))
#else
#define PERFCTR_CXX_KIND enabled
#define PERFCTR_CXX_CALL(call, otherwise) (call)
#endif
#define PERFCTR_CXX_INLINE __attribute__((always_inline))

namespace perfctr
{
inline namespace PERFCTR_CXX_KIND
{

/* A region that lasts as long as the object, which must stay on its thread. */
class region {
public:
	PERFCTR_CXX_INLINE explicit region(
		const char *name, const char *domain = PERFCTR_DOMAIN,
		const char *file = __builtin_FILE(),
		uint32_t line = __builtin_LINE()) noexcept
		: site_{ domain, nullptr, file, line, 0, nullptr }
	{
		if (is_recording())
			PERFCTR_CXX_CALL(perfctr_region_enter_as(&site_, name,
								 1),
					 void());
	}

	PERFCTR_CXX_INLINE explicit region(
		const std::string &name, const char *domain = PERFCTR_DOMAIN,
		const char *file = __builtin_FILE(),
		uint32_t line = __builtin_LINE()) noexcept
		: region(name.c_str(), domain, file, line)
	{
	}

	region(const region &) = delete;
	region &operator=(const region &) = delete;

	PERFCTR_CXX_INLINE ~region()
	{
		if (is_recording())
			PERFCTR_CXX_CALL(perfctr_region_leave_scope(&site_),
					 void());
	}

private:
	PERFCTR_CXX_INLINE static bool is_recording() noexcept
	{
		return PERFCTR_CXX_CALL(perfctr_regions_enabled(), 0);
	}

	/* Its address tells this region from any other. */
	perfctr_site site_;
};

/* Its what() is the text of perfctr_error_message(), and its code() the errno. */
class error : public std::system_error {
public:
	error(int number, const char *message)
		: std::system_error(number, std::generic_category()),
		  message_(message)
	{
	}

	const char *what() const noexcept override
	{
		return message_.what();
	}

private:
	/* Unlike a string, it is copied without throwing. */
	std::runtime_error message_;
};

/* One reading of a set. An event that has no count is PERFCTR_NO_VALUE. */
struct counts {
	uint64_t values[PERFCTR_SET_MAX_EVENTS];
	unsigned int size;
	int status; /* as from perfctr_set_read() */

	bool exact() const noexcept
	{
		return !status;
	}

	uint64_t operator[](unsigned int event) const noexcept
	{
		return event < size ? values[event] : PERFCTR_NO_VALUE;
	}
};

/* Owns a set. On an empty one, every call gives -EBADF. */
class set {
public:
	set() noexcept = default;

	/* Takes over a set that a C call has opened. */
	explicit set(perfctr_set *owned) noexcept
		: set_(owned),
		  size_(owned ? PERFCTR_CXX_CALL(perfctr_set_size(owned), 0U) :
				0)
	{
	}

	/* It is empty if that fails, and perfctr_error_message() says why. */
	set(std::nothrow_t, const char *events,
	    const perfctr_set_options *options = nullptr) noexcept
		: set(PERFCTR_CXX_CALL(perfctr_set_open(events, options),
				       nullptr))
	{
	}

	/* Throws perfctr::error; without exceptions, prints it and aborts. */
	explicit set(const char *events,
		     const perfctr_set_options *options = nullptr)
		: set(std::nothrow, events, options)
	{
#if defined(PERFCTR_DISABLE)
#elif defined(__cpp_exceptions)
		int number = errno;

		if (!set_)
			throw error(number, perfctr_error_message());
#else
		if (!set_) {
			std::fprintf(stderr, "perfctr: %s\n",
				     perfctr_error_message());
			std::abort();
		}
#endif
	}

	set(set &&other) noexcept : set_(other.set_), size_(other.size_)
	{
		other.release();
	}

	set &operator=(set &&other) noexcept
	{
		if (this != &other) {
			close();
			size_ = other.size_;
			set_ = other.release();
		}
		return *this;
	}

	set(const set &) = delete;
	set &operator=(const set &) = delete;

	~set()
	{
		close();
	}

	explicit operator bool() const noexcept
	{
		return set_ != nullptr;
	}

	perfctr_set *get() const noexcept
	{
		return set_;
	}

	perfctr_set *release() noexcept
	{
		perfctr_set *owned = set_;

		set_ = nullptr;
		size_ = 0;
		return owned;
	}

	unsigned int size() const noexcept
	{
		return size_;
	}

	PERFCTR_CXX_INLINE counts read() const noexcept
	{
		counts now;

		now.status = set_ ? PERFCTR_CXX_CALL(
					    perfctr_set_read(set_, now.values),
					    -EBADF) :
				    -EBADF;
		now.size = size_;
		return now;
	}

	PERFCTR_CXX_INLINE int reset() noexcept
	{
		return set_ ? PERFCTR_CXX_CALL(perfctr_set_reset(set_),
					       -EBADF) :
			      -EBADF;
	}

	PERFCTR_CXX_INLINE int pause() noexcept
	{
		return set_ ? PERFCTR_CXX_CALL(perfctr_set_pause(set_),
					       -EBADF) :
			      -EBADF;
	}

	PERFCTR_CXX_INLINE int resume() noexcept
	{
		return set_ ? PERFCTR_CXX_CALL(perfctr_set_resume(set_),
					       -EBADF) :
			      -EBADF;
	}

private:
	void close() noexcept
	{
		PERFCTR_CXX_CALL(perfctr_set_close(set_), void());
	}

	perfctr_set *set_ = nullptr;
	unsigned int size_ = 0;
};

} /* namespace PERFCTR_CXX_KIND */
} /* namespace perfctr */

#endif

#endif
