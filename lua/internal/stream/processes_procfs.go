//go:build unix && !darwin

package stream

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func listProcesses() (all []listing) {
	entries, _ := os.ReadDir("/proc") // without it, only the shells are killed
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "pid (name) state parent ...", and the name may hold anything.
		line := readProc(pid, "stat")
		if fields := bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			all = append(all, listing{pid, parent})
		}
	}
	return all
}

func environmentOf(pid int) []string { return strings.Split(string(readProc(pid, "environ")), "\x00") }

// readProc gives nothing for a process that has gone, or that hides the file.
func readProc(pid int, name string) []byte {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return text
}
