# shellcheck shell=bash
# What the project's scripts share: they say what they run, and install what they need.

step() {
    printf '\n==> %s\n' "$*"
    "$@"
}

# Installs those of some Debian packages that are missing. On another system it only names them.
install_packages() {
    local package missing=() root=()
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. This needs the likes of: $*"
        return 0
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing the missing packages: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || {
            echo "error: there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
            exit 2
        }
        root=(sudo)
    fi
    # One unreachable source need not stop an install from the others.
    "${root[@]}" apt-get update -qq || true
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs the packages after the first argument, unless there is a command of that name.
install_command() {
    command -v "$1" >/dev/null || install_packages "${@:2}"
}

# Installs Rust's standard library for a target.
install_target() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] || step rustup target add "$1"
}

# Installs Node.js, and the packages that serve, check and test the web page.
install_node_packages() {
    install_command npm nodejs npm
    [[ tools/web/node_modules/.package-lock.json -nt tools/web/package-lock.json ]] ||
        step npm ci --prefix tools/web --ignore-scripts
}
