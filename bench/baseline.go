package main

import "path/filepath"

// baselineName is for the version of Tenure that -baseline names.
const baselineName = "baseline"

// buildWithBaseline is build for this version and for the baseline, whose path is empty if there is none.
func (s *session) buildWithBaseline(module, pkg string) (binary, baseline string, err error) {
	if binary, err = s.build(module, pkg); err != nil || s.baseline == "" {
		return binary, "", err
	}
	baseline, err = buildAs(binary+".baseline.exe", filepath.Join(s.baseline, "bench", module), pkg)
	return binary, baseline, err
}

// withBaseline gives the contestants of a race, in which baseline runs only if it was asked for.
func (s *session) withBaseline(baseline *contestant, others ...*contestant) []*contestant {
	if s.baseline == "" {
		return others
	}
	return append(others, baseline)
}

func (s *session) compareWithBaseline(m measure, c, baseline *contestant, goal target) {
	if s.baseline != "" {
		compare(m, c, baseline, goal)
	}
}
