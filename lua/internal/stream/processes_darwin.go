package stream

import (
	"strings"

	"golang.org/x/sys/unix"
)

func listProcesses() (all []listing) {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, only the shells are killed
	for _, p := range table {
		all = append(all, listing{int(p.Proc.P_pid), int(p.Eproc.Ppid)})
	}
	return all
}

// environmentOf gives the arguments too.
func environmentOf(pid int) []string {
	text, _ := unix.SysctlRaw("kern.procargs2", pid) // it fails for another user's process
	return strings.Split(string(text), "\x00")
}
