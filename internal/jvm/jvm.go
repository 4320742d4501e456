// Package jvm lets tests make a real heap dump (Leaky.java), and read one with VisualVM's library
// (Oracle.java).
package jvm

import (
	"bytes"
	"cmp"
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

//go:embed *.java
var sources embed.FS

// Debian's package visualvm has the library here. VISUALVM_JAR names another.
const debianJar = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"

func need(t *testing.T, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func run(t *testing.T, source string, options []string, args ...string) string {
	t.Helper()
	_, err := exec.LookPath("java")
	need(t, err)
	dir := t.TempDir()
	if err := os.CopyFS(dir, sources); err != nil {
		t.Fatal(err)
	}
	options = append(options, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g", filepath.Join(dir, source))
	var stderr bytes.Buffer
	cmd := exec.Command("java", append(options, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", source, err, &stderr)
	}
	return string(out)
}

// Leaky gives the path of a dump in which the static map SESSIONS holds that many objects.
func Leaky(t *testing.T, objects int, options ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "leaky.hprof")
	run(t, "Leaky.java", options, strconv.Itoa(objects), path)
	return path
}

// Oracle gives the rows that Oracle.java prints for a dump, by their first column and without it.
// It leaves a cache beside the dump.
func Oracle(t *testing.T, path, mode string) map[string][][]string {
	t.Helper()
	jar := cmp.Or(os.Getenv("VISUALVM_JAR"), debianJar)
	_, err := os.Stat(jar)
	need(t, err)
	rows := map[string][][]string{}
	for line := range strings.Lines(run(t, "Oracle.java", []string{"-cp", jar}, path, mode)) {
		columns := strings.Split(strings.TrimSpace(line), "\t")
		rows[columns[0]] = append(rows[columns[0]], columns[1:])
	}
	return rows
}
