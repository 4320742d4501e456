package bytecode

import "strings"

const maxShortSource, longName = 59, 512

// ShortSource returns the form of a chunk's name that messages use: debug.getinfo's short_src.
func ShortSource(chunkName string) string {
	const open, dots, shut = `[string "`, "...", `"]`
	if len(chunkName) > 2*longName { // only its ends can show
		chunkName = chunkName[:longName] + chunkName[len(chunkName)-longName:]
	}
	name, _, _ := strings.Cut(chunkName, "\x00")
	switch {
	case strings.HasPrefix(name, "="):
		return name[1:min(len(name), 1+maxShortSource)]
	case strings.HasPrefix(name, "@"):
		if len(name) <= 1+maxShortSource {
			return name[1:]
		}
		return dots + name[len(name)-maxShortSource+len(dots):]
	}
	const room = maxShortSource - len(open+dots+shut)
	line, _, hasMore := strings.Cut(name, "\n")
	if !hasMore && len(line) < room {
		return open + line + shut
	}
	return open + line[:min(len(line), room)] + dots + shut
}
