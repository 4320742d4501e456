package machine

import (
	"testing"
	"testing/fstest"

	"github.com/tenure/tenure/internal/physical"
	"github.com/tenure/tenure/stats"
)

func TestTheMachineHasMemory(t *testing.T) {
	if limit, all := MemoryLimit(), physical.Memory(); limit < stats.MiB || limit > all || all > 1<<50 {
		t.Errorf("the limit is %v of %v", limit, all)
	}
}

func TestTheLowestLimitAroundTheProcessCounts(t *testing.T) {
	const (
		unified = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
		others  = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n31 24 0:27 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n"
	)
	for _, c := range []struct {
		name, groups, mounts string
		files                map[string]string
		want                 stats.Bytes
	}{
		{name: "no control groups"},
		{"its own namespace", "0::/\n", others + unified, map[string]string{"memory.max": "1000\n"}, 1000},
		{"no limit", "0::/a\n", unified, map[string]string{"a/memory.max": "max\n", "b/memory.max": "5\n"}, 0},
		{"the pod's limit", "0::/pod/a:b/c\n", unified,
			map[string]string{"pod/memory.max": "700\n", "pod/a:b/memory.max": "max\n", "pod/a:b/c/memory.max": "900\n"}, 700},
		{"outside its namespace", "0::/../other\n", unified, map[string]string{"memory.max": "1000\n"}, 0},
		{"version 1, mounted from the group", "3:cpu:/x\n2:blkio,memory:/docker/id\n0::/\n",
			others + `32 24 0:28 /docker/id /sys/fs/cgroup/my\040memory ro - cgroup cgroup rw,blkio,memory` + "\n",
			map[string]string{"my memory/memory.limit_in_bytes": "2000\n", "cpu/memory.limit_in_bytes": "1\n"}, 2000},
		{"another group's mount", "2:memory:/docker/id2\n", "32 24 0:28 /docker/id /sys/fs/cgroup ro - cgroup cgroup rw,memory\n",
			map[string]string{"memory.limit_in_bytes": "2000\n"}, 0},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}, "proc/self/mountinfo": {Data: []byte(c.mounts)}}
		for name, text := range c.files {
			root["sys/fs/cgroup/"+name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := groupLimit(root); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
