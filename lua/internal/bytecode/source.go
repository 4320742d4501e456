package bytecode

import "strings"

const maxShortSource, longName = 59, 512

// ShortSource returns the form of a chunk's name that messages use: debug.getinfo's short_src.
func ShortSource(chunkName string) string {
	return string(AppendShortSource(make([]byte, 0, maxShortSource), chunkName))
}

// AppendShortSource appends what ShortSource returns.
func AppendShortSource(text []byte, chunkName string) []byte {
	const open, dots, shut = `[string "`, "...", `"]`
	if !strings.HasPrefix(chunkName, "@") {
		chunkName = chunkName[:min(len(chunkName), 1+maxShortSource)]
	} else if len(chunkName) > 2*longName { // only its ends can show
		chunkName = chunkName[:longName] + chunkName[len(chunkName)-longName:]
	}
	name, _, _ := strings.Cut(chunkName, "\x00")
	switch {
	case strings.HasPrefix(name, "="):
		return append(text, name[1:]...)
	case strings.HasPrefix(name, "@"):
		if len(name) <= 1+maxShortSource {
			return append(text, name[1:]...)
		}
		return append(append(text, dots...), name[len(name)-maxShortSource+len(dots):]...)
	}
	const room = maxShortSource - len(open+dots+shut)
	line, _, hasMore := strings.Cut(name, "\n")
	if text = append(append(text, open...), line[:min(len(line), room)]...); hasMore || len(line) >= room {
		text = append(text, dots...)
	}
	return append(text, shut...)
}
