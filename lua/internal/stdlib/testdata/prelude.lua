-- What every test script may use.

function same(got, want)
  if got ~= want or math.type(got) ~= math.type(want) then
    error(("got %s, want %s"):format(got, want), 2)
  end
end

function fails(message, f, ...)
  local ok, err = pcall(f, ...)
  if ok or not tostring(err):find(message, 1, true) then
    error(("got %s, want an error with '%s'"):format(ok and "success" or err, message), 2)
  end
end

-- long gives a new string that is not interned, and that is young, so that a collection moves it.
function long(text) return text:rep(300 // #text) end

function joined(...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = tostring(values[i]) end
  return table.concat(values, " ")
end
