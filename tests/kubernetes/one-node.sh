#!/bin/bash
# Runs deploy/kubernetes to the end on a one-node cluster made for the purpose, then removes it.
# The cluster lives in namespaces of its own, with no route out.
#
# Needs root, the `tutelage` image in Docker, gcc, and on PATH: tutelage, containerd, runc, dnsmasq,
# etcd, kubectl, kubelet and kube-{apiserver,controller-manager,scheduler,proxy}. Debian's
# containernetworking-plugins supplies CNI_DIR.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cni=${CNI_DIR:-/usr/lib/cni}
node=10.99.0.1

if [ $# = 0 ]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"; rmdir /sys/fs/cgroup/{,*/}k8s.io/{*/,} 2>/dev/null || true' EXIT
    docker save --output "$work/tutelage.tar" tutelage
    # No sandbox image can be pulled, and all that one has to do is sleep.
    echo 'int pause(void); int main(void) { for (;;) pause(); }' | gcc -static -x c -o "$work/pause" -
    tar -C "$work" -c pause | docker import --change 'ENTRYPOINT ["/pause"]' - tutelage-pause >/dev/null
    docker save --output "$work/pause.tar" tutelage-pause
    docker rmi tutelage-pause >/dev/null
    timeout --signal KILL 900 unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" "$work"
    exit
fi

cd "$1"
trap 'status=$?; [ $status = 0 ] || { tail -n 8 ./*.log; kubectl -n tutelage get pods,events; }' EXIT
background() { "$@" >"$1.log" 2>&1 & }
retry() { for _ in $(seq 120); do "$@" >/dev/null 2>&1 && return; sleep 1; done; "$@"; }

isolate() {
    mount --make-rshared /
    for folder in /run /var/lib /var/log; do mount -t tmpfs tmpfs $folder; done
    # The kubelet would change these for the whole machine, so it is shown what it wants to see.
    for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
        kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
        stand_in=$(mktemp -p /run)
        echo "${setting#*=}" >"$stand_in"
        mount --bind "$stand_in" "/proc/sys/${setting%=*}"
    done
    hostname node
    ip link set lo up
    ip link add uplink type veth peer name nowhere
    ip address add $node/24 dev uplink
    ip link set uplink up
    ip link set nowhere up
    ip route add default dev uplink
}

start_control_plane() {
    openssl genrsa -out accounts.key 2048
    token=$(openssl rand -hex 16)
    echo "$token,admin,admin,system:masters" >tokens.csv
    background etcd --data-dir /run/etcd
    background kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir api \
        --advertise-address $node --service-cluster-ip-range 10.98.0.0/24 --token-auth-file tokens.csv \
        --authorization-mode RBAC --service-account-issuer https://node \
        --service-account-key-file accounts.key --service-account-signing-key-file accounts.key \
        --kubelet-preferred-address-types InternalIP
    export KUBECONFIG=$PWD/kubeconfig
    {
        kubectl config set-cluster node --server https://$node:6443 --certificate-authority api/apiserver.crt
        kubectl config set-credentials admin --token "$token"
        kubectl config set-context node --cluster node --user admin --namespace tutelage
        kubectl config use-context node
    } >/dev/null
    retry kubectl get --raw /readyz
    background kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false \
        --flex-volume-plugin-dir /run/plugins
    background kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false
}

start_node() {
    mkdir cni
    cat >cni/pods.conflist <<END
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "ptp",
  "ipam": {"type": "host-local", "subnet": "10.97.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
    cat >containerd.toml <<END
version = 2
[plugins."io.containerd.internal.v1.opt"]
path = "/run/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/tutelage-pause:latest"
restrict_oom_score_adj = true
containerd.snapshotter = "native"
cni = { bin_dir = "$cni", conf_dir = "$PWD/cni" }
END
    cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupsPerQOS: false
enforceNodeAllocatable: []
failCgroupV1: false
failSwapOn: false
clusterDNS: [$node]
resolvConf: ""
volumePluginDir: /run/plugins
END
    background containerd --config containerd.toml
    for image in pause tutelage; do
        retry ctr --namespace k8s.io images import --snapshotter native $image.tar
    done
    background kubelet --config kubelet.yaml --kubeconfig "$KUBECONFIG" --node-ip $node
    background kube-proxy --kubeconfig "$KUBECONFIG" --conntrack-max-per-core 0
    retry kubectl wait --for condition=Ready node/node
}

# What a real cluster's storage class and DNS add-on would do.
provide_volumes_and_names() {
    for claim in $(kubectl get pvc -o 'jsonpath={.items[*].metadata.name}'); do
        install -d -o 65532 "volumes/$claim"
        kubectl apply -f - <<END
{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "$claim"},
 "spec": {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"],
  "claimRef": {"namespace": "tutelage", "name": "$claim"}, "hostPath": {"path": "$PWD/volumes/$claim"}}}
END
    done
    kubectl get services --no-headers -o custom-columns=:.spec.clusterIP,:.metadata.name >hosts
    background dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --addn-hosts="$PWD/hosts" --local=/#/
}

isolate
start_control_plane
start_node
kubectl version

cp -r "$root/deploy" "$root/data" .
sed -n '/^## Kubernetes/,/^## /p' "$root/docs/deployment.md" | sed -n '/^```sh/,/^```/{/^```/!p}' >steps.sh
sed '/^kubectl wait/,$d' steps.sh | bash -e
provide_volumes_and_names
sed -n '/^kubectl wait/,$p' steps.sh | bash -e

kubectl get deployments,jobs,pods
tutelage evaluate volumes/poor-agent-state/model.json deploy/kubernetes/test/data.csv
tutelage evaluate volumes/trainee-state/model.json data/breast-cancer.csv
grep -q '"caller":"poor-agent"' volumes/member-3-state/audit.jsonl
echo "Both jobs finished on Kubernetes."
