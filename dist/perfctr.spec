# SPDX-License-Identifier: LGPL-2.1-or-later
%bcond_without java

# The static libraries must link with any compiler.
%global _lto_cflags %{nil}
%global settings PREFIX=%{_prefix} LIBDIR=%{_libdir} RPATH= HAVE_I386= %{!?with_java:JAVA_HOME=/none} UDEVDIR=/usr/lib/udev/rules.d MODULES_LOAD_DIR=/usr/lib/modules-load.d
%global about perfctr lets whoever may open /dev/perfctr count their own threads exactly,\
and read the counts with no system call, where perf_event_open is refused.

Name:           perfctr
Version:        3.0.0
Release:        1%{?dist}
Summary:        Exact performance counters for ordinary users
License:        LGPL-2.1-or-later
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  elfutils-devel
BuildRequires:  gcc
BuildRequires:  libnl3-devel
BuildRequires:  json-c-devel
BuildRequires:  libpfm-devel
# For libiberty.a, the demangler.
BuildRequires:  binutils-devel
BuildRequires:  capstone-devel
BuildRequires:  libmicrohttpd-devel
BuildRequires:  libtracecmd-devel
BuildRequires:  libtraceevent-devel
BuildRequires:  libtracefs-devel
BuildRequires:  zlib-devel
BuildRequires:  libzstd-devel
BuildRequires:  make
BuildRequires:  ncurses-devel
%if %{with java}
BuildRequires:  java-devel
%endif
Requires:       libperfctr%{?_isa} = %{version}-%{release}
Requires:       libperfctr-profile%{?_isa} = %{version}-%{release}
Recommends:     perfctr-dkms

%description
%{about}

The perfctr command counts, compares, samples and traces programs. perfex is
the classic counting tool.

%package dkms
Summary:        The perfctr kernel module, for DKMS
License:        GPL-2.0-only
BuildArch:      noarch
Requires:       dkms
Requires(pre):  /usr/sbin/groupadd
Requires(preun): dkms
Requires(posttrans): dkms

%description dkms
%{about}

This package has the module's source for DKMS. It creates the group perfctr,
gives the device to that group, and loads the module now and at each boot.

%package -n libperfctr
Summary:        Counter sets and the classic perfctr calls

%description -n libperfctr
%{about}

This library has counter sets and the classic perfctr 2.6 calls.

%package -n libperfctr-profile
Summary:        The profiling libraries of perfctr
Requires:       libperfctr%{?_isa} = %{version}-%{release}

%description -n libperfctr-profile
%{about}

These libraries add event names, metrics, regions, traces and sampling, and
adapt them to other profiling interfaces.

%package -n libperfctr-devel
Summary:        Development files for the perfctr libraries
License:        LGPL-2.1-or-later AND GPL-2.0-only WITH Linux-syscall-note
Requires:       libperfctr%{?_isa} = %{version}-%{release}
Requires:       libperfctr-profile%{?_isa} = %{version}-%{release}

%description -n libperfctr-devel
%{about}

This package has the headers, static libraries, manual pages and examples.

%if %{with java}
%package -n libperfctr-java
Summary:        The Java binding of perfctr
BuildArch:      noarch
Requires:       libperfctr-profile = %{version}-%{release}

%description -n libperfctr-java
%{about}

This package lets Java programs mark regions for "perfctr trace".
%endif

%prep
%autosetup

%build
%set_build_flags
%make_build user %{settings}

%install
make install install-dkms DESTDIR=%{buildroot} %{settings}
# rpm looks for dependencies in executable files only.
find %{buildroot}%{_libdir} -type f -name '*.so*' -exec chmod 755 {} +

%pre dkms
getent group perfctr >/dev/null || groupadd --system perfctr

# Not in %%post: an upgrade runs that before the old package's %%preun, which would
# undo it whenever only the release differs.
%posttrans dkms
dkms add perfctr/%{version} || :
for headers in /lib/modules/*/build; do
	[ -d "$headers" ] || continue
	dkms install perfctr/%{version} -k "$(basename "${headers%/build}")" || :
done
if [ -d /run/udev ]; then
	udevadm control --reload || :
	modprobe perfctr ||
		echo "perfctr-dkms: the module is not loaded; 'perfctr doctor' says why" >&2
fi

%preun dkms
if [ "$1" = 0 ] && [ -d /run/udev ]; then
	[ ! -d /sys/module/perfctr ] || rmmod perfctr ||
		echo "perfctr-dkms: the module is in use, and stays until 'rmmod perfctr' or a reboot" >&2
fi
dkms remove perfctr/%{version} --all || :

%files
%doc README.md CHANGELOG.md docs/*
%{_bindir}/*
/usr/lib/systemd/system/perfctr-serve.service
%{_datadir}/bash-completion
%{_mandir}/man[17]/*

%files dkms
%license LICENSES/GPL-2.0
/usr/src/perfctr-%{version}
/usr/lib/modules-load.d/perfctr.conf
/usr/lib/udev/rules.d/60-perfctr.rules
%{_mandir}/man4/*

%files -n libperfctr
%license LICENSES/LGPL-2.1
%{_libdir}/libperfctr.so.6

%files -n libperfctr-profile
%{_libdir}/lib*.so.1
%{_libdir}/perfctr-%{version}

%files -n libperfctr-devel
%doc examples/*.c examples/*.cc examples/*.h
%{_includedir}/*.h
%{_includedir}/asm/*
%{_includedir}/linux/*
%{_includedir}/perfctr
%{_libdir}/*.a
%{_libdir}/*.so
%{_libdir}/cmake/perfctr
%{_libdir}/pkgconfig/*
%{_mandir}/man3/*

%if %{with java}
%files -n libperfctr-java
%{_datadir}/java/perfctr.jar
%endif
