package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func init() {
	suites["awfy"] = awfySuite
	suites["programs"] = programsSuite
	suites["hashes"] = hashesSuite
	suites["outside"] = outsideSuite
}

// scripts is the folder of Lua programs that the command's tests run too.
const scripts = "../cmd/tenure/testdata"

// debianLibraries finds the libraries that the programs use, for every interpreter alike.
var debianLibraries = []string{
	"LC_ALL=C", "LUA_CPATH=",
	"LUA_PATH=./?.lua;/usr/share/lua/5.4/?.lua;/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua",
}

// interpreter is a command that runs a Lua script.
type interpreter struct {
	name    string
	command []string
}

// luaJITs run only the jobs that need nothing of Lua 5.3 or 5.4.
var luaJITs = []interpreter{{"luajit", []string{"luajit"}}, {"luajit -joff", []string{"luajit", "-joff"}}}

// luaJob is a script with its arguments, and the target for Tenure's time against lua5.4's.
type luaJob struct {
	name string
	dir  string
	args []string
	goal target
	// isExact says that every interpreter must print what lua5.4 does.
	isExact bool
}

// interpreters gives lua5.4, Tenure, Tenure with its portable core, and any baseline.
func (s *session) interpreters() ([]interpreter, error) {
	tenure, baseline, err := s.buildWithBaseline("..", "./cmd/tenure")
	if err != nil {
		return nil, err
	}
	portable := filepath.Join(s.dir, "portable.exe")
	build := exec.Command("go", "-C", "..", "build", "-pgo=off", "-tags=purego", "-o", portable, "./cmd/tenure")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the portable core: %w\n%s", err, out)
	}
	all := []interpreter{{"lua5.4", []string{"lua5.4"}}, {"Tenure", []string{tenure, "run"}}, {"Tenure purego", []string{portable, "run"}}}
	if baseline != "" {
		all = append(all, interpreter{baselineName, []string{baseline, "run"}})
	}
	return all, nil
}

// raceJobs runs each job on each interpreter, and compares the others with the first. The goals are for the
// others' geometric means, in order.
func (s *session) raceJobs(interpreters []interpreter, jobs []luaJob, meanGoals ...target) error {
	logSums := make([]float64, len(interpreters))
	for _, job := range jobs {
		fmt.Println("--", job.name)
		var contestants []*contestant
		for _, in := range interpreters {
			contestants = append(contestants, &contestant{name: in.name, command: slices.Concat(in.command, job.args), dir: job.dir, env: debianLibraries})
		}
		if err := s.race(contestants...); err != nil {
			return fmt.Errorf("%s: %w", job.name, err)
		}
		reference := contestants[0]
		for i, c := range contestants[1:] {
			if job.isExact && c.samples[0].output != reference.samples[0].output {
				return fmt.Errorf("%s: %s does not print what %s does", job.name, c.name, reference.name)
			}
			logSums[i] += math.Log(compare(cpuTime, c, reference, onlyFirst(i, job.goal)))
		}
	}
	for i, in := range interpreters[1:] {
		mean := math.Exp(logSums[i] / float64(len(jobs)))
		goal := noTarget
		if i < len(meanGoals) {
			goal = meanGoals[i]
		}
		fmt.Printf("geometric mean, %s / %s: %.2f%s\n", in.name, interpreters[0].name, mean, goal.judge(mean))
		if in.name == baselineName {
			change := math.Exp((logSums[0] - logSums[i]) / float64(len(jobs)))
			fmt.Printf("geometric mean, %s / %s: %.2f%s\n", interpreters[1].name, in.name, change, atMost(1).judge(change))
		}
	}
	return nil
}

func onlyFirst(i int, goal target) target {
	if i > 0 {
		return noTarget
	}
	return goal
}

// awfyRuns gives each benchmark enough turns to take about as long as the others on lua5.4.
var awfyRuns = []string{
	"Bounce 1200", "CD 100", "DeltaBlue 8000", "Havlak 1", "Json 70", "List 1100", "Mandelbrot 750",
	"NBody 250000", "Permute 800", "Queens 1100", "Richards 20", "Sieve 2700", "Storage 400", "Towers 420",
}

func awfyJobs() ([]luaJob, error) {
	dir := os.Getenv("AWFY")
	if dir == "" {
		return nil, errors.New("set AWFY to the folder benchmarks/Lua of github.com/smarr/are-we-fast-yet")
	}
	var jobs []luaJob
	for _, run := range awfyRuns {
		name, turns, _ := strings.Cut(run, " ")
		job := luaJob{name: name, dir: dir, args: []string{"harness.lua", name, "1", turns}, goal: atMost(0.6)}
		if name == "Havlak" {
			job.goal = atMost(0.4)
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func awfySuite(s *session) error {
	jobs, err := awfyJobs()
	if err != nil {
		return err
	}
	interpreters, err := s.interpreters()
	if err != nil {
		return err
	}
	interpreters = append(interpreters, luaJITs...)
	if s.withGopherLua {
		gopher, err := s.build(".", "./programs/gopher")
		if err != nil {
			return err
		}
		interpreters = append(interpreters, interpreter{"gopher-lua", []string{gopher}})
	}
	return s.raceJobs(interpreters, jobs, atMost(0.35), atMost(0.75))
}

func exactJob(dir, name string, goal target) luaJob {
	return luaJob{name: name, dir: dir, args: []string{name + ".lua"}, goal: goal, isExact: true}
}

func programsSuite(s *session) error {
	interpreters, err := s.interpreters()
	if err != nil {
		return err
	}
	dir := filepath.Join(scripts, "programs")
	if err := s.raceJobs(interpreters, []luaJob{exactJob(dir, "churn", atMost(1.5)), exactJob(dir, "trees", atMost(0.4))}, atMost(1)); err != nil {
		return err
	}
	return s.raceJobs(append(interpreters, luaJITs...), []luaJob{
		exactJob(dir, "json", atMost(0.45)), exactJob(dir, "lint", atMost(0.45)), exactJob(dir, "xml", atMost(0.45)),
	}, atMost(1))
}

func hashesSuite(s *session) error {
	interpreters, err := s.interpreters()
	if err != nil {
		return err
	}
	var jobs []luaJob
	for _, name := range []string{"fnv", "xorshift", "xoshiro", "sha256", "sha3"} {
		jobs = append(jobs, exactJob("scripts", name, atMost(1.2)))
	}
	return s.raceJobs(interpreters, jobs)
}

func outsideSuite(s *session) error {
	if !filepath.IsAbs(os.Getenv("PROGRAMS")) {
		return errors.New("set PROGRAMS to the absolute path of a folder that holds the programs that docs/performance.md lists")
	}
	interpreters, err := s.interpreters()
	if err != nil {
		return err
	}
	var jobs []luaJob
	for _, name := range []string{"fennel", "teal", "deflate", "minify", "peg", "yaml"} {
		jobs = append(jobs, exactJob("scripts", name, atMost(0.45)))
	}
	return s.raceJobs(append(interpreters, luaJITs...), jobs, noTarget)
}
