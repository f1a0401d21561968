-- The script of lua.c. It gets some prose and logs, and returns its answers as one string.
-- It may neither raise an error nor yield: see lua_config.h.
local text = ...

local function word_frequencies()
  local counts, words = {}, {}
  for word in text:lower():gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
  for word in pairs(counts) do words[#words + 1] = word end
  table.sort(words, function(a, b)
    if counts[a] ~= counts[b] then return counts[a] > counts[b] end
    return a < b
  end)
  for i, word in ipairs(words) do words[i] = ("%s=%d"):format(word, counts[word]) end
  return table.concat(words, ",")
end

local function rewrite_logs()
  local total = 0
  local rewritten = text:gsub('"(%a+)":(%d+)', function(key, value)
    total = total + tonumber(value)
    return key:upper() .. "=" .. value:reverse()
  end)
  return total .. rewritten
end

local function trees()
  local function grow(depth)
    if depth == 0 then return {} end
    return { left = grow(depth - 1), right = grow(depth - 1) }
  end
  local function size(tree) return tree.left and 1 + size(tree.left) + size(tree.right) or 1 end
  local total = 0
  for _ = 1, 12 do total = total + size(grow(9)) end
  return total
end

local function closures()
  local function range(last)
    local i = 0
    return function()
      i = i + 1
      if i <= last then return i end
    end
  end
  local function map(source, f)
    return function()
      local value = source()
      return value and f(value)
    end
  end
  local total = 0
  for round = 1, 400 do
    local squares = map(range(40), function(x) return x * x end)
    for value in map(squares, function(x) return x % round end) do total = total + value end
  end
  return total
end

local Body = {}
Body.__index = Body

function Body:attract(other, step)
  local dx, dy = other.x - self.x, other.y - self.y
  local square = dx * dx + dy * dy + 0.01
  local pull = step * other.mass / (square * math.sqrt(square))
  self.vx, self.vy = self.vx + dx * pull, self.vy + dy * pull
end

function Body:move(step) self.x, self.y = self.x + self.vx * step, self.y + self.vy * step end

local function orbits()
  local bodies = {}
  for i = 1, 8 do
    bodies[i] = setmetatable({ x = i, y = i % 3, vx = 0, vy = 1 / i, mass = 9 - i }, Body)
  end
  for _ = 1, 250 do
    for _, body in ipairs(bodies) do
      for _, other in ipairs(bodies) do
        if other ~= body then body:attract(other, 0.01) end
      end
    end
    for _, body in ipairs(bodies) do body:move(0.01) end
  end
  return ("%.9f %.9f"):format(bodies[1].x, bodies[8].y)
end

local function primes()
  local limit, composite, hash = 40000, {}, 0
  for i = 1, limit do composite[i] = false end
  for i = 2, limit do
    if not composite[i] then
      hash = (hash * 31 ~ i) & 0xffffffff
      for multiple = i * i, limit, i do composite[multiple] = true end
    end
  end
  return hash
end

return table.concat({ word_frequencies(), rewrite_logs(), trees(), closures(), orbits(), primes() }, "\n")
