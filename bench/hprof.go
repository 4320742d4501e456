package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func init() { suites["hprof"] = hprofSuite }

const (
	javaSources = "../internal/jvm"
	visualVMJar = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
)

// hprofSuite needs a JDK and VisualVM, and about 600 MB for its dumps.
func hprofSuite(s *session) error {
	tenure, err := s.build("..", "./cmd/tenure")
	if err != nil {
		return err
	}
	jar := cmp.Or(os.Getenv("VISUALVM_JAR"), visualVMJar)
	// Compiling is not part of VisualVM's time.
	if err := runQuietly("javac", "-cp", jar, "-d", s.dir, filepath.Join(javaSources, "Oracle.java")); err != nil {
		return err
	}
	var dumps [2]string
	for i, objects := range [...]int{1_000_000, 10_000_000} {
		dumps[i] = filepath.Join(s.dir, fmt.Sprint(objects, ".hprof"))
		if err := runQuietly("java", "-Xmx2g", filepath.Join(javaSources, "Leaky.java"), strconv.Itoa(objects), dumps[i]); err != nil {
			return err
		}
	}
	small := &contestant{name: "1 million objects", command: []string{tenure, "analyze", "--json", dumps[0]}}
	large := &contestant{name: "10 million", command: []string{tenure, "analyze", "--json", dumps[1]}}
	classPath := jar + string(os.PathListSeparator) + s.dir
	peer := visualVM("VisualVM, 1 million", dumps[0], classPath)
	if err := s.race(small, large, peer); err != nil {
		return err
	}
	compare(cpuTime, peer, small, atLeast(15))
	compare(cpuTime, large, small, atMost(15))
	if _, err := expectSessions(small, 37_893_768); err != nil {
		return err
	}
	objects, err := expectSessions(large, 374_783_712)
	if err != nil {
		return err
	}
	each := peakRSS.median(large) / float64(objects)
	fmt.Printf("peak RSS, %s: %.1f bytes an object%s\n", large.name, each, atMost(80).judge(each))
	return raceLists(s, tenure, classPath)
}

// visualVM finds retained sizes. The library would read its last answer from a cache beside the dump.
func visualVM(name, dump, classPath string) *contestant {
	return &contestant{name: name, command: []string{
		"sh", "-c", `rm -rf "$1.hwcache" && exec java -cp "$2" Oracle "$1" retained`, "sh", dump, classPath,
	}}
}

// raceLists gives VisualVM the export of a linked list, and a JVM's own dump of one as long.
func raceLists(s *session, tenure, classPath string) error {
	const links = "300000"
	trace, export, dump := filepath.Join(s.dir, "list.trace"), filepath.Join(s.dir, "list.hprof"), filepath.Join(s.dir, "chain.hprof")
	for _, command := range [][]string{
		{tenure, "run", "--trace", trace, "-e", "for i = 1, " + links + " do list = {next = list, value = i} end"},
		{tenure, "export", "--format", "hprof", "-o", export, trace},
		{"java", filepath.Join(javaSources, "Chain.java"), links, dump},
	} {
		if err := runQuietly(command[0], command[1:]...); err != nil {
			return err
		}
	}
	exported, own := visualVM("VisualVM, an exported list", export, classPath), visualVM("VisualVM, a JVM's list", dump, classPath)
	if err := s.race(exported, own); err != nil {
		return err
	}
	compare(cpuTime, exported, own, atMost(1.25))
	return nil
}

func runQuietly(name string, args ...string) error {
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}

// expectSessions checks that c found the planted leak, and gives the objects in its dump.
func expectSessions(c *contestant, bytes float64) (objects int64, err error) {
	var analysis struct {
		Objects  int64
		Suspects []struct {
			Path     string
			Retained float64 `json:"retained_bytes"`
		}
	}
	if err := json.Unmarshal([]byte(c.samples[0].output), &analysis); err != nil {
		return 0, err
	}
	if s := analysis.Suspects; len(s) == 0 || !strings.HasSuffix(s[0].Path, "SESSIONS") || math.Abs(s[0].Retained/bytes-1) > 0.01 {
		return 0, fmt.Errorf("%s: the suspects are %+v, and the first should be SESSIONS with %.0f bytes", c.name, s, bytes)
	}
	return analysis.Objects, nil
}
