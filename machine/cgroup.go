package machine

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tenure/tenure/stats"
)

// The formats are those of cgroups(7) and proc_pid_mountinfo(5). A file that cannot be read sets no limit.

// groupLimit gives the lowest memory limit of the control groups that the process is in, or 0.
func groupLimit(root fs.FS) (limit stats.Bytes) {
	mounted := mounts(root)
	for line := range strings.Lines(read(root, "/proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		if len(fields) < 3 {
			continue
		}
		controllers, group := fields[1], fields[2]
		for _, m := range mounted {
			switch {
			case m.system == "cgroup2" && controllers == "":
				limit = lower(limit, m.limitOf(root, group, "memory.max"))
			case m.system == "cgroup" && namesMemory(controllers) && namesMemory(m.options):
				limit = lower(limit, m.limitOf(root, group, "memory.limit_in_bytes"))
			}
		}
	}
	return limit
}

func namesMemory(list string) bool { return slices.Contains(strings.Split(list, ","), "memory") }

// mount shows the directory top of a file system at point.
type mount struct{ top, point, system, options string }

var unescaper = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

// mounts gives those of control groups.
func mounts(root fs.FS) (all []mount) {
	for line := range strings.Lines(read(root, "/proc/self/mountinfo")) {
		before, after, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " - ")
		if !strings.HasPrefix(after, "cgroup") {
			continue
		}
		if where, what := strings.Split(before, " "), strings.Split(after, " "); len(where) > 4 && len(what) > 2 {
			all = append(all, mount{unescaper.Replace(where[3]), unescaper.Replace(where[4]), what[0], what[2]})
		}
	}
	return all
}

// limitOf looks at a group and at those above it, as far as m shows them.
func (m mount) limitOf(root fs.FS, group, file string) (limit stats.Bytes) {
	below, isShown := strings.CutPrefix(group+"/", strings.TrimSuffix(m.top, "/")+"/")
	if !isShown || strings.HasPrefix(below, "../") {
		return 0
	}
	for dir := path.Clean("/" + below); ; dir = path.Dir(dir) {
		// No limit is "max" in version 2, and more than any machine has in version 1.
		if n, err := strconv.ParseInt(strings.TrimSpace(read(root, path.Join(m.point, dir, file))), 10, 64); err == nil {
			limit = lower(limit, stats.Bytes(n))
		}
		if dir == "/" {
			return limit
		}
	}
}

func read(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, strings.TrimPrefix(name, "/"))
	return string(text)
}
