#!/usr/bin/env bash
# The .deb says what it needs, and its example runs. It is unpacked, so that the system stays as it is.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
hash dpkg 2>/dev/null || skip "this system has no dpkg"

pack DEB
deb=$(echo axle_*_"$(dpkg --print-architecture)".deb)
prints "^$("$build_dir/bin/axle" --version)\$" dpkg-deb --show --showformat "\${Package} \${Version}" "$deb"
dpkg-deb --field "$deb" Depends | tr , '\n' | awk '{ print $1 }' >depends
prints '^libc6$' cat depends
prints '^libjansson' cat depends
if grep -Ev '^(libc6|libffi|libjansson|libmxml|zlib1g)' depends; then
    fail "the package needs more than the manual says"
fi
if dpkg-deb --contents "$deb" | grep -Ev '^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|l\w+) root/root .* \./usr/'; then
    fail "those files have the wrong mode or owner, or lie outside /usr"
fi

dpkg-deb --extract "$deb" root
[[ -s root/usr/share/doc/axle/copyright ]] || fail "the package has no licence"
for library in root/usr/lib*/lib*.so.*; do
    name=${library##*/}
    prints "^${name/.so./ } axle " dpkg-deb --info "$deb" shlibs
done
prints '^cpu:0 ' root/usr/bin/axle info
prints '^usage' env -u PYTHONDONTWRITEBYTECODE root/usr/bin/axle-triton-export --help
[[ -z $(find root -name __pycache__) ]] || fail "removing the package would leave files behind"

# As on Debian, /lib is a link to /usr/lib, and CMake may come upon the package through that.
ln -s usr/lib root/lib
build_project root/usr/share/axle/examples/hello hello -DCMAKE_PREFIX_PATH="$work/root" \
    -DAXLE_{CUDA,HIP,SPIRV}_TARGETS= # tested apart
prints "^Axle_DIR:PATH=$work/root/lib/" cat hello/CMakeCache.txt
prints '^999 squared is 998001$' hello/hello cpu
prints '^999 squared is 998001$' hello/hello opencl
