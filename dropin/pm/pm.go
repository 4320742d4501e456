// Package pm forwards to github.com/tenure/tenure/lua/gopher/pm.
package pm

import "github.com/tenure/tenure/lua/gopher/pm"

// EOS is the position of an Error that has none.
const EOS = pm.EOS

// The types.
type (
	Error     = pm.Error
	MatchData = pm.MatchData
)

func Find(p string, src []byte, offset, limit int) ([]*MatchData, error) {
	return pm.Find(p, src, offset, limit)
}
