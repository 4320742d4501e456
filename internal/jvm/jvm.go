// Package jvm lets tests make real heap dumps, and read one with VisualVM's library (Oracle.java).
package jvm

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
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

// Java is a JDK's launcher.
type Java string

// Default is the one on the path, of version 17 or later.
const Default Java = "java"

// Java25 has compact headers and virtual threads. JDK25_HOME says where it is.
func Java25(t *testing.T) Java {
	t.Helper()
	home := os.Getenv("JDK25_HOME")
	if home == "" {
		need(t, errors.New("JDK25_HOME is not set"))
	}
	return Java(filepath.Join(home, "bin", "java"))
}

func (j Java) run(t *testing.T, source string, options []string, args ...string) string {
	t.Helper()
	_, err := exec.LookPath(string(j))
	need(t, err)
	dir := t.TempDir()
	if err := os.CopyFS(dir, sources); err != nil {
		t.Fatal(err)
	}
	options = append(options, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g", filepath.Join(dir, source))
	var stderr bytes.Buffer
	cmd := exec.Command(string(j), append(options, args...)...)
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
	Default.run(t, "Leaky.java", options, strconv.Itoa(objects), path)
	return path
}

// Holders gives the paths of the two dumps of Holders.java.
func (j Java) Holders(t *testing.T) (before, after string) {
	t.Helper()
	dir := t.TempDir()
	before, after = filepath.Join(dir, "before.hprof"), filepath.Join(dir, "after.hprof")
	j.run(t, "Holders.java", nil, before, after)
	return before, after
}

// Row is a class in the JVM's histogram, by a name such as "[Ljava.lang.String;".
type Row struct {
	Class          string
	Objects, Bytes int64
}

// Shapes gives the path of a dump of Shapes.java, and the JVM's own histogram from just before it. Sharing is
// off, since the histogram would count archived classes that were never loaded, and are in no dump.
func (j Java) Shapes(t *testing.T, options ...string) (path string, histogram []Row) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "shapes.hprof")
	for line := range strings.Lines(j.run(t, "Shapes.java", append(options, "-Xshare:off"), path)) {
		var rank int
		var row Row
		if _, err := fmt.Sscanf(line, "%d: %d %d %s", &rank, &row.Objects, &row.Bytes, &row.Class); err == nil {
			histogram = append(histogram, row)
		}
	}
	return path, histogram
}

// Oracle gives the rows that Oracle.java prints for a dump, by their first column and without it.
// It leaves a cache beside the dump.
func Oracle(t *testing.T, path, mode string) map[string][][]string {
	t.Helper()
	jar := cmp.Or(os.Getenv("VISUALVM_JAR"), debianJar)
	_, err := os.Stat(jar)
	need(t, err)
	rows := map[string][][]string{}
	for line := range strings.Lines(Default.run(t, "Oracle.java", []string{"-cp", jar}, path, mode)) {
		columns := strings.Split(strings.TrimSpace(line), "\t")
		rows[columns[0]] = append(rows[columns[0]], columns[1:])
	}
	return rows
}
