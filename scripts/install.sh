# What .ci/run and scripts/matrix install with. Each install is made once.
tools=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/starling-ci}

install_from_debian() {
	local as_root=()
	dpkg -s "$@" >/dev/null 2>&1 && return
	[ "$(id -u)" = 0 ] || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# install_from_conda_forge PREFIX PACKAGE... installs again if the list has changed.
install_from_conda_forge() {
	local prefix=$1
	shift
	[ "$(cat "$prefix/.installed" 2>/dev/null)" = "$*" ] && return
	if ! command -v micromamba >/dev/null; then
		echo "micromamba is needed to install $*" >&2
		return 1
	fi
	micromamba create -y -q -p "$prefix" -c conda-forge "$@"
	echo "$*" >"$prefix/.installed"
}

# unpack_from_debian PREFIX ARCHITECTURE PACKAGE... unpacks packages, and whatever they need that the system lacks.
# It keeps apt's lists to itself, so the system does not change.
unpack_from_debian() {
	local prefix=$1 architecture=$2 state=$1/.apt archive
	shift 2
	[ "$(cat "$prefix/.installed" 2>/dev/null)" = "$*" ] && return
	rm -rf "$prefix"
	mkdir -p "$state/lists/partial" "$state/archives/partial"
	if [ "$architecture" = "$(dpkg --print-architecture)" ]; then
		cp /var/lib/dpkg/status "$state/status"
	else
		: >"$state/status"
	fi
	local apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o "APT::Sandbox::User=$(id -un)"
		-o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" -o Debug::NoLocking=true)
	"${apt[@]}" update
	"${apt[@]}" install --download-only --no-install-recommends "$@" >/dev/null
	for archive in "$state"/archives/*.deb; do
		dpkg-deb --extract "$archive" "$prefix"
	done
	rm -r "$state"
	echo "$*" >"$prefix/.installed"
}
