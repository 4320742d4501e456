package stdlib

// HasOutput reports whether FlushAll may have anything to do.
func (e *Env) HasOutput() bool { return e.standard[stdout] != nil || len(e.files) > 0 }

// FlushAll writes what is buffered for every file. An error is that file's, and shows at its next use.
func (e *Env) FlushAll() { _ = e.flushAll() }
