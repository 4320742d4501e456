//go:build !windows

package stdlib

const (
	defaultPath = "/usr/local/share/lua/5.4/?.lua;/usr/local/share/lua/5.4/?/init.lua;" +
		"/usr/local/lib/lua/5.4/?.lua;/usr/local/lib/lua/5.4/?/init.lua;" +
		"/usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua;./?.lua;./?/init.lua"
	// No library loads, but one that is found gets an error that says so.
	defaultCPath = "/usr/local/lib/lua/5.4/?.so;/usr/lib/lua/5.4/?.so;./?.so"
)

// withProgramDirectory changes nothing: "!" has its meaning only on Windows.
func withProgramDirectory(path string) string { return path }
