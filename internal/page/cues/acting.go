package cues

// These are found in an instruction, or in a task's own words.
var (
	// Comparison asks for an item that only comparing can find.
	Comparison = cue(`\b((cheap|high|low|long|short|larg|small|bigg|fast|slow|near|clos|old|earli|great|few)est|` +
		`best|worst|most|least|max|min|maximum|minimum)\b|` +
		`(günstig|billig|teuer|höch|niedrig)ste|moins ch[eè]r|más barat|mais barat|дешев|дешёв|最[便安低高贵貴好多少]|一番[安高]|가장`)
	// Bound asks only for the items within some limit, such as those under $10.
	Bound = cue(`\b(than|under|over|above|below|between|at least|at most|up to|before|after|since)\W+\d`)
	// State asks only for the items in some state. "Open" and "active" count after an article, where they are no verbs.
	State = cue(`\b(in[ -]stock|on sale|available|bookable|vacant|unread|unpaid|unsold|unresolved|pending|(the|all|my) (open|active|enabled)|` +
		`auf Lager|vorrätig\w*|lieferbar\w*|verfügbar\w*|offenen?|ungelesen\w*|en stock|disponibles?|disponibil[ei]|em estoque|op voorraad)\b|` +
		`в наличии|有货|在庫あり`)
	// AllOfAKind asks for every element of a kind, though the page may have just one.
	AllOfAKind = cue(`\b(all|every|each|any|(butt?on|link|field|input|row|item|element|option|result|tab)s|checkboxes)\b`)
	// SignIn asks for a sign-in.
	SignIn = cue(`\b(log|sign).?([io]n|into)\b|\b(anmelden|einloggen|(melde|logge) dich|connecte[rz]?.(toi|vous)|se connecter|accedi|inloggen|` +
		`inici(a|ar|e) sesi|fa(ça|zer) login|zaloguj)|войд|войти|登录|登入|ログイン|サインイン|로그인`)
	// Filler is a whole word that says what to do, and not what to do it to. Any other word is one that the page must account for.
	Filler = hint(`^(a|an|and|are|as|at|be|by|for|from|get|go|in|into|is|it|its|of|on|or|that|the|then|this|to|with|all|each|` +
		`json|return|value|text|page|click|press|tap|type|enter|fill|choose|select|pick|open|check|uncheck|hover|double|right|` +
		`upload|download|button|link|field|box|input|icon|checkbox|radio|dropdown|option|row|item|menu|tab|form|section|control)$`)
)

// These are found in a control's name, or in a text beside it.
var (
	// Destroy is a word for an act that cannot be taken back.
	Destroy = cue(`\b(delete|remove|erase|destroy|revoke|deactivate|terminate|unsubscribe|reset)\b|` +
		`löschen|entfernen|supprimer|eliminar|elimina|excluir|verwijder|usuń|удалить|删除|刪除|削除|삭제`)
	// Advert is the whole of a text that marks an item as paid for.
	Advert = cue(`^\PL*(ads?|advert|advertisement|sponsored|promoted|anzeige|werbung|gesponsert|sponsoris[ée]e?|annonce|publicit[ée]|` +
		`patrocinad[oa]|anuncio|anúncio|publicidad|sponsorizzato|gesponsord|advertentie|reklama?|реклама|広告|スポンサー|广告|廣告|광고)\PL*$`)
	// SignInLink is the name of a link to a sign-in, or the end of its address.
	SignInLink = cue(`^((log|sign).?[io]n(\.\w+)?|anmelden|einloggen|connexion|se connecter|accedi|inloggen|iniciar sesión|entrar|` +
		`zaloguj( się)?|войти|登录|登入|ログイン|サインイン|로그인)( (with|mit|avec|con|or|/) .*)?$`)
	// OneTime names a code that works only once.
	OneTime = cue(`one.?time|\b(t?otp|2fa|mfa)\b|(verification|security|authentication|authenticator|sms|login|confirmation|digit) code`)
	// Closing is in the name of a control that closes a notice. A small model may close one by no other.
	Closing = hint(`\b(accept|agree|allow|reject|decline|refuse|close|dismiss|got it|ok(ay)?|no,? thanks|not now|later|` +
		`understand|understood|cookies?|consent|necessary|essential|skip)\b|^[x×✕✖]$`)
)
