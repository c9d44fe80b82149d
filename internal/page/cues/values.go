package cues

// These are found around the digits of a number.
var (
	// Scale begins the text after a number that counts thousands, millions and so on.
	Scale = cue(`^([kmbt]|(?-i:w)|\p{Z}?((?-i:[MBT])|k|mm\p{Sc}|mn|bn|tn|mi[lo]|mill|mios?|mrd|mds?|ml[nd]|mdkr|[mt]kr|[kmt]eur|tsd|tys|tis|tn|bin|rb|ribu|jt|juta|` +
		`(thousand|hundred|dozen|tausend|tusen|duizend|lakh|lac|crore)s?|cr|mille|mila|milh\pL+|(m|b|tr)ill?[ij]?(on|ón|oen|ard|ar)\pL*|` +
		`nghìn|triệu|tỷ|тыс\pL*|тис|млн|млрд|трлн|миллион\pL*|миллиард\pL*|к|χιλ|εκ|ألف|آلاف|مليون|مليار|אלף|מיליון|हज़ार|लाख|करोड़))(\PL|$)|` +
		`^\p{Z}?([十百千万萬亿億兆천만억조]|พัน|หมื่น|แสน|ล้าน)`)
	// MoneyScale is a Scale only beside a currency. Elsewhere it is a unit.
	MoneyScale = cue(`^\p{Z}?(m[mi]|bi|[mbt])(\PL|$)`)
	// Debit begins the text after an amount that a statement counts the other way.
	Debit = cue(`^\PL*(?-i:DR|DB|Dr|CR|S|Soll)\PL*$`)
	// Minus ends the text before a negative number.
	Minus = cue(`(\b(minus|negative|moins|menos|meno)|минус|マイナス|负|負)\PL*$`)
	// CommaCurrency is the code of a currency whose countries write a decimal comma.
	CommaCurrency = hint(`(^|\PL)(eur|euros?|brl|ars|cop|clp|try|tl|idr|rp|vnd|đ|dkk|nok|sek|kr|pln|zł|czk|kč|huf|ron|lei|руб)(\PL|$)`)
)

// These are the whole of a field's name, or of an instruction, with single spaces between its words. Each names a thing
// that every page has. Rote reads that thing only if the example bears it out.
var (
	PageAddress   = hint(`^(the )?((final|current|page|page s) )*(url|address)$`)
	PageTitle     = hint(`^(the )?((page|page s|document|tab|window) title|title of (the |this )?(page|document|tab|window))$`)
	PageHeading   = hint(`^(the )?((first|main|page|page s) )*(h1( heading| text)?|heading|headline)$`)
	PageParagraph = hint(`^(the )?(first )?(paragraph|p)( text)?$`)
	// Title is the title of the page or of a thing on it. It is the page's if the instruction has OfThePage.
	Title     = hint(`^(the )?title$`)
	OfThePage = hint(`\b((page|page s|document|tab|window) title|title of (the |this )?(page|document|tab|window))\b`)
	// Unmistakable is in such a name if it can mean nothing else, on any site.
	Unmistakable = hint(`\b(final|current|page|h1|first)\b`)
)

// StateClass is a class that says how an element is just now, and not what it is.
var StateClass = hint(`(^|[-_])(active|selected|current|focus|hover|open|show|odd|even|first|last|sorting_\d)$`)

// These are in an instruction that asks which of several things is chosen.
var (
	Chosen  = hint(`\b(chosen|selected|checked|ticked|picked)\b`)
	Current = hint(`\b(active|current)\b`)
)

// These are found beside values and lists.
var (
	// Arrow is in the name or a class of an icon that points up or down, or of a number that is coloured for its sign.
	Arrow = cue(`\b(up|down|upward|downward|trend|trending|rise|fall|increase|decrease|positive|negative|neg|gain|loss|plus|minus)\b`)
	// Suggestions is in the heading of items that were not asked for.
	Suggestions = cue(`\b(you (may|might)|also (like|bought|viewed)|recommended|suggest(ed|ions)|related|similar|` +
		`auch (gefallen|interessieren)|ähnliche|empfehlungen|aimerez|similaires|te puede|relacionados)\b|おすすめ|推荐|추천`)
)
