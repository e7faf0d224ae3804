# What gojq has and jaq lacks, or defines otherwise.

def _row($separator; quote):
  if isarray | not then error("a row must be an array") end
  | map(if isstring then quote elif . == null then "" elif isarray or isobject then error("a cell must be a scalar") else tojson end)
  | join($separator);
def _replace($old; $new): split($old) | join($new);
def @csv: _row(","; "\"" + _replace("\""; "\"\"") + "\"");
def @tsv: _row("\t"; _replace("\\"; "\\\\") | _replace("\t"; "\\t") | _replace("\r"; "\\r") | _replace("\n"; "\\n"));

def _join($separator): join($separator);
def join($separator):
  [.[] | if . == null then "" elif isarray or isobject then error("cannot join \(type)s") else tostring end]
  | _join($separator);
def _ltrimstr($prefix): ltrimstr($prefix);
def _rtrimstr($suffix): rtrimstr($suffix);
def ltrimstr($prefix): if isstring and ($prefix | isstring) then _ltrimstr($prefix) end;
def rtrimstr($suffix): if isstring and ($suffix | isstring) then _rtrimstr($suffix) end;

def from_entries:
  reduce .[] as $entry ({};
    .[$entry | .key // .Key // .name // .Name] = ($entry | if has("value") then .value else .Value end));
def with_entries(f): to_entries | map(f) | from_entries;

# Later paths go first, so that an earlier deletion can't move them.
def delpaths($paths):
  reduce ($paths | unique | reverse[]) as $path (.;
    if $path == [] then null elif getpath($path[:-1]) == null then . else getpath($path) |= empty end);
def del(f): delpaths([path(f)]);

def IN(source): any(source == .; .);
def IN(stream; source): any(stream == source; .);
def INDEX(stream; key): reduce stream as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def JOIN($index; key): map([., $index[key]]);
def JOIN($index; stream; key): stream | [., $index[key]];
def JOIN($index; stream; key; combine): JOIN($index; stream; key) | combine;

def tostream:
  def events($path):
    if (isarray or isobject) and length > 0
    then keys as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]]
    else [$path, .] end;
  events([]);

# jaq makes these by dividing by zero, which is an error in gojq.
def infinite: 1e308 * 10;
def nan: infinite - infinite;
def isnan: isnumber and . < .;
def isinfinite: isnumber and abs == infinite;
def isfinite: isnumber and (isinfinite | not);
def isnormal: isfinite and . != 0 and (isnan | not);
def finites: select(isfinite);
def normals: select(isnormal);
def logb: if . == 0 then -infinite elif isnan or isinfinite then abs else ilogb end;
def significand: if isnormal then scalbln(.; -ilogb) end;

# As in Benthos, a query sees no environment.
def env: $ENV;
