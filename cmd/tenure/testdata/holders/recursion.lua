-- HOLDER: page
-- Each call of a deep recursion holds a little.
local function crawl(depth)
  local page = ("r"):rep(2000) .. depth -- LEAK
  if depth == 0 then os.exit(true) end
  return crawl(depth - 1) + #page
end
crawl(5000)
