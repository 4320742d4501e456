-- HOLDER: waiting
-- Suspended coroutines keep their locals.
waiting = {}
for i = 1, 1200 do
  waiting[i] = coroutine.wrap(function()
    local buffer = ("c"):rep(9000) .. i -- LEAK
    coroutine.yield()
    return buffer
  end)
  waiting[i]()
end
