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
	// The library would read its last answer from a cache beside the dump.
	peer := &contestant{name: "VisualVM, 1 million", command: []string{
		"sh", "-c", `rm -rf "$1.hwcache" && exec java -cp "$2" Oracle "$1" retained`, "sh", dumps[0], jar + string(os.PathListSeparator) + s.dir,
	}}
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
