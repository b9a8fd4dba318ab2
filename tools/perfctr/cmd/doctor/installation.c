// SPDX-License-Identifier: LGPL-2.1-or-later
/* Is the module there, and may this user open the device? */
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"
#include "sysfile.h"

#define DEVICE "/dev/perfctr"
#define GROUP "perfctr"
#define OLDEST_KERNEL "5.10"
#define SECURE_BOOT \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

static bool is_installed(const char *release)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/lib/modules/%s/modules.dep", release);
	return sysfile_has(path, "/perfctr.ko");
}

static enum outcome explain_absence(const char *release)
{
	char headers[PATH_MAX];

	if (strverscmp(release, OLDEST_KERNEL) < 0)
		return conclude(OUTCOME_PROBLEM,
				"not loaded; it needs Linux " OLDEST_KERNEL
				" or later, and this is %s",
				release);
	snprintf(headers, sizeof(headers), "/lib/modules/%s/build", release);
	if (!access("/usr/src/perfctr-" PERFCTR_VERSION, F_OK))
		advise("sudo dkms install perfctr/" PERFCTR_VERSION
		       " && sudo modprobe perfctr");
	else
		advise("make && sudo make install-module && sudo modprobe perfctr");
	return conclude(
		OUTCOME_PROBLEM,
		"not loaded, and not built for kernel %s; %sbuild it from perfctr's source",
		release,
		access(headers, F_OK) ? "install that kernel's headers, and " :
					"");
}

enum outcome check_module(struct findings *findings)
{
	struct utsname system;
	char version[64];

	/* Opening the device may load the module, and a container may lack /sys. */
	findings->has_device = !perfctr_get_machine(&findings->machine);
	findings->has_module = findings->has_device ||
			       !access("/sys/class/misc/perfctr", F_OK);
	if (sysfile_line("/sys/class/misc/perfctr/driver_version", version,
			 sizeof(version)) &&
	    strcmp(version, PERFCTR_VERSION)) {
		advise("sudo modprobe -r perfctr && sudo modprobe perfctr");
		return conclude(
			OUTCOME_NOTE,
			"version %s is loaded, but this tool is " PERFCTR_VERSION,
			version);
	}
	if (findings->has_module)
		return conclude(OUTCOME_OK, "loaded");
	uname(&system);
	if (is_installed(system.release)) {
		advise("sudo modprobe perfctr");
		return conclude(OUTCOME_PROBLEM, "installed, but not loaded");
	}
	return explain_absence(system.release);
}

static bool secure_boot_is_on(void)
{
	FILE *file = fopen(SECURE_BOOT, "re");
	/* Four bytes of attributes come before the value. */
	unsigned char bytes[5];
	bool on;

	if (!file)
		return false;
	on = fread(bytes, sizeof(bytes), 1, file) && bytes[4];
	fclose(file);
	return on;
}

static const char *why_signatures_are_needed(void)
{
	char text[64];

	if (secure_boot_is_on())
		return "on";
	if (sysfile_line("/sys/kernel/security/lockdown", text, sizeof(text)) &&
	    !strstr(text, "[none]"))
		return "off, but the kernel is locked down";
	if (sysfile_line("/sys/module/module/parameters/sig_enforce", text,
			 sizeof(text)) &&
	    *text == 'Y')
		return "off, but the kernel enforces module signatures";
	return NULL;
}

enum outcome check_secure_boot(struct findings *findings)
{
	const char *state = why_signatures_are_needed();

	if (!state)
		return conclude(OUTCOME_OK, "off; unsigned modules may load");
	if (findings->has_module)
		return conclude(OUTCOME_OK, "%s, and the module has loaded",
				state);
	advise("sudo mokutil --import /var/lib/dkms/mok.pub");
	return conclude(
		OUTCOME_PROBLEM,
		"%s, so the module needs a trusted key; if modprobe says that its key was rejected, enrol that of DKMS and reboot",
		state);
}

static bool is_member(const struct group *group, const char *user)
{
	char **member = group->gr_mem;

	while (*member && strcmp(*member, user))
		member++;
	return *member;
}

static enum outcome explain_denial(void)
{
	const struct passwd *user = getpwuid(geteuid());
	const struct group *group;
	struct stat device;

	if (stat(DEVICE, &device) || !device.st_gid ||
	    !(device.st_mode & S_IRGRP)) {
		advise("sudo groupadd -rf " GROUP " && sudo chgrp " GROUP
		       " " DEVICE " && sudo chmod 660 " DEVICE);
		return conclude(
			OUTCOME_PROBLEM,
			"only root may open it, so the udev rule has not been applied");
	}
	group = getgrgid(device.st_gid);
	if (!group || !user) {
		advise("docker run --device " DEVICE " --group-add %u ...",
		       device.st_gid);
		return conclude(
			OUTCOME_PROBLEM,
			"it belongs to group %u, which this process is not in",
			device.st_gid);
	}
	if (group_member(device.st_gid)) {
		advise("sudo journalctl -g 'denied|DENIED'");
		return conclude(
			OUTCOME_PROBLEM,
			"its mode lets you in, but a security module or the nodev mount option does not");
	}
	if (is_member(group, user->pw_name)) {
		advise("newgrp %s", group->gr_name);
		return conclude(
			OUTCOME_PROBLEM,
			"you joined the group %s after this session began; log in again, or start a shell in the group",
			group->gr_name);
	}
	advise("sudo usermod -aG %s %s", group->gr_name, user->pw_name);
	return conclude(
		OUTCOME_PROBLEM,
		"only the group %s may open it; join that, then log in again",
		group->gr_name);
}

enum outcome check_device(struct findings *findings)
{
	if (!findings->has_module)
		return conclude(OUTCOME_SKIPPED, "needs the module");
	if (!perfctr_get_machine(&findings->machine))
		return conclude(OUTCOME_OK, "you may open " DEVICE);
	if (errno == EACCES)
		return explain_denial();
	if (errno == ENOENT || errno == EPERM)
		advise("docker run --device " DEVICE " ...");
	return conclude(OUTCOME_PROBLEM, "%s", perfctr_error_message());
}
