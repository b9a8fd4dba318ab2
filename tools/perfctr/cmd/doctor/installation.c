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
#define SECURE_BOOT \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

static bool is_installed(const char *release)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/lib/modules/%s/modules.dep", release);
	return sysfile_has(path, "/perfctr.ko");
}

enum health check_module(struct patient *patient)
{
	struct utsname system;
	char version[64];

	/* Opening the device may load the module, and a container may lack /sys. */
	patient->has_device = !perfctr_get_machine(&patient->machine);
	patient->has_module = patient->has_device ||
			      !access("/sys/class/misc/perfctr", F_OK);
	if (sysfile_line("/sys/class/misc/perfctr/driver_version", version,
			 sizeof(version)) &&
	    strcmp(version, PERFCTR_VERSION)) {
		prescribe("sudo modprobe -r perfctr && sudo modprobe perfctr");
		return diagnose(
			HEALTH_NOTE,
			"version %s is loaded, but this tool is " PERFCTR_VERSION,
			version);
	}
	if (patient->has_module)
		return diagnose(HEALTH_OK, "loaded");
	uname(&system);
	if (is_installed(system.release)) {
		prescribe("sudo modprobe perfctr");
		return diagnose(HEALTH_PROBLEM, "installed, but not loaded");
	}
	prescribe(
		"sudo apt install linux-headers-%s perfctr-dkms && sudo modprobe perfctr",
		system.release);
	return diagnose(
		HEALTH_PROBLEM,
		"not loaded, and not installed for kernel %s; without the packages, use 'make install-module'",
		system.release);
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

enum health check_secure_boot(struct patient *patient)
{
	const char *state = why_signatures_are_needed();

	if (!state)
		return diagnose(HEALTH_OK, "off; unsigned modules may load");
	if (patient->has_module)
		return diagnose(HEALTH_OK, "%s, and the module has loaded",
				state);
	prescribe("sudo mokutil --import /var/lib/dkms/mok.pub");
	return diagnose(
		HEALTH_PROBLEM,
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

static enum health explain_denial(void)
{
	const struct passwd *user = getpwuid(geteuid());
	const struct group *group;
	struct stat device;

	if (stat(DEVICE, &device) || !device.st_gid ||
	    !(device.st_mode & S_IRGRP)) {
		prescribe("sudo groupadd -rf " GROUP " && sudo chgrp " GROUP
			  " " DEVICE " && sudo chmod 660 " DEVICE);
		return diagnose(
			HEALTH_PROBLEM,
			"only root may open it, so the udev rule has not been applied");
	}
	group = getgrgid(device.st_gid);
	if (!group || !user) {
		prescribe("docker run --device " DEVICE " --group-add %u ...",
			  device.st_gid);
		return diagnose(
			HEALTH_PROBLEM,
			"it belongs to group %u, which this process is not in",
			device.st_gid);
	}
	if (group_member(device.st_gid)) {
		prescribe("sudo journalctl -g 'denied|DENIED'");
		return diagnose(
			HEALTH_PROBLEM,
			"its mode lets you in, but a security module or the nodev mount option does not");
	}
	if (is_member(group, user->pw_name)) {
		prescribe("newgrp %s", group->gr_name);
		return diagnose(
			HEALTH_PROBLEM,
			"you joined the group %s after this session began; log in again, or start a shell in the group",
			group->gr_name);
	}
	prescribe("sudo usermod -aG %s %s", group->gr_name, user->pw_name);
	return diagnose(
		HEALTH_PROBLEM,
		"only the group %s may open it; join that, then log in again",
		group->gr_name);
}

enum health check_device(struct patient *patient)
{
	if (!patient->has_module)
		return diagnose(HEALTH_SKIPPED, "needs the module");
	if (!perfctr_get_machine(&patient->machine))
		return diagnose(HEALTH_OK, "you may open " DEVICE);
	if (errno == EACCES)
		return explain_denial();
	if (errno == ENOENT || errno == EPERM)
		prescribe("docker run --device " DEVICE " ...");
	return diagnose(HEALTH_PROBLEM, "%s", perfctr_error_message());
}
