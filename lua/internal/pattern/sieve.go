package pattern

// Sieve is what decides many searches from their first few bytes. Find takes no steps for those, and neither does
// FindPlain for a pattern that IsPlain, so a caller that has the Sieve can spare the call:
//
//   - If the first byte in Starts lies within Reach, and IsWhole, that byte is the match.
//   - If there is none within Reach, and IsAnchored or the subject ends there, there is no match.
type Sieve struct {
	Starts              [4]uint64 // a bit for each byte
	Reach               int       // 0 decides nothing, before the subject's end
	IsAnchored, IsWhole bool
}

const sieveReach = 32

// SieveOf takes no steps for a pattern that is short enough to be kept.
func (m *Matcher) SieveOf(pattern []byte) Sieve {
	rest, anchored := CutAnchor(pattern)
	p := m.programFor(rest)
	if !p.needsByte {
		return Sieve{}
	}
	return Sieve{Starts: p.items[0].first, Reach: reachOf(anchored), IsAnchored: anchored, IsWhole: p.isOneByte}
}

// RulesOut reports whether the pattern's Sieve shows that there is no match in the subject. It takes no steps.
func (m *Matcher) RulesOut(subject, pattern []byte) bool {
	rest, anchored := CutAnchor(pattern)
	if len(rest) > maxCachedText || !anchored && len(subject) > sieveReach {
		return false
	}
	p := m.programFor(rest)
	for _, c := range subject[:min(reachOf(anchored), len(subject))] {
		if p.items[0].first.has(c) {
			return false
		}
	}
	return p.needsByte
}

func reachOf(anchored bool) int {
	if anchored {
		return 1
	}
	return sieveReach
}

// needsByte reports whether matching at the subject's end can neither succeed nor reach a fault.
func needsByte(items []item) bool {
	for i := range items {
		if it := &items[i]; it.kind == single || it.kind == balanced || it.isRequired {
			return true
		} else if it.kind >= subjectEnd {
			break
		}
	}
	return false
}
