-- HOLDER: handler
-- Each new handler wraps the one before it.
function handler() end
for i = 1, 20000 do
  local inner, note = handler, ("w"):rep(500) .. i -- LEAK
  handler = function() return inner(), note end
end
