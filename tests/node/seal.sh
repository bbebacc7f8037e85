#!/bin/bash
# seal.sh keep FOLDER: run systemd in namespaces that hold no device and no network of this machine, until standard
# input closes. FOLDER/files is laid over the root, and FOLDER/pid names the first process.
set -euo pipefail
folder=$2
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

# Runs in mount and cgroup namespaces of its own. systemd needs a control group to divide, so it gets one below ours.
keep() {
    mkdir "$folder/cgroups"
    mount -t cgroup2 none "$folder/cgroups"
    group=$(mktemp -d "$folder/cgroups/rackwright-node-XXXXXX")
    (
        echo "$BASHPID" > "$group/cgroup.procs"
        exec unshare --net --mount --pid --uts --ipc --cgroup --kill-child bash "$0" boot "$folder"
    ) < /dev/null &
    cat <&0 > /dev/null &
    wait -n || true # for the end of the node, or of standard input
    jobs -pr | xargs --no-run-if-empty kill -KILL # the kernel then ends everything inside
    while grep -q 'populated 1' "$group/cgroup.events"; do sleep 0.1; done
    find "$group" -depth -type d -delete
}

hide_devices() {
    mount -t tmpfs -o mode=755 none "$scratch/dev"
    mkdir "$scratch"/dev/{net,pts,shm}
    cp --archive --parents /dev/{null,zero,full,random,urandom,tty,net/tun} "$scratch"
    mount -t devpts -o newinstance,ptmxmode=666 none "$scratch/dev/pts"
    ln -s pts/ptmx "$scratch/dev/ptmx"
    umount --lazy /dev
    mount --move "$scratch/dev" /dev
}

# libvirt may list the machine's devices, and nothing can unbind one. Of the kernel's settings, only the network's
# belong to a namespace.
protect_kernel() {
    umount --lazy /sys
    mount -t sysfs -o ro none /sys
    mount -t cgroup2 none /sys/fs/cgroup
    mount -t proc none /proc
    mount --bind /proc/sys/net /proc/sys/net
    for path in /proc/{sys,sysrq-trigger,bus,irq,fs}; do
        if [ -e "$path" ]; then
            mount --rbind "$path" "$path"
            mount -o remount,bind,ro "$path"
        fi
    done
}

# What the node writes to the system's folders ends with it. None of the machine's units or services' settings is there.
shadow_system() {
    for top in etc usr var; do
        mkdir "$scratch/$top"{,-work}
        mount -t overlay -o "lowerdir=/$top,upperdir=$scratch/$top,workdir=$scratch/$top-work" none "/$top"
    done
    mount -t tmpfs -o mode=755 none /run
    for path in /etc/{systemd,libvirt,nova,neutron,openvswitch} /usr/lib/systemd/system{,-generators} \
        /var/{log,lib/libvirt,lib/openvswitch,cache/libvirt}; do
        mkdir -p "$path"
        mount -t tmpfs -o mode=755 none "$path"
    done
    cp --recursive --remove-destination "$folder"/files/* /
}

boot() {
    read -r outer_pid _ < /proc/self/stat # /proc is still the machine's
    umount "$folder/cgroups"
    scratch=$folder/scratch
    mkdir "$scratch"
    mount -t tmpfs -o mode=755 none "$scratch"
    mkdir "$scratch/dev"
    hide_devices
    protect_kernel
    shadow_system
    echo "$outer_pid" > "$folder/pid"
    exec setpriv --bounding-set="$DROPPED" env -i container=rackwright /lib/systemd/systemd --unit=multi-user.target
}

"$1"
