"""Sentences to put on pages."""

ENGLISH = [
    "The tenant shall keep the premises in good repair and report any damage.",
    "Rent is due on the first day of each month, into the account named below.",
    "Either party may end this agreement with three months of written notice.",
    "A deposit equal to six weeks of rent is held until the keys are returned.",
    "Nothing may be fixed to the walls without asking the owner beforehand.",
    "Water, heating and electricity are measured by meter and billed quarterly.",
    "Disputes go first to a mediator, whose fee both sides will share equally.",
    "This document replaces every earlier promise, whether spoken or written.",
]
LATIN = {
    "german": "Der Mieter hält die Wohnung in gutem Zustand und meldet Schäden sofort.",
    "polish": "Najemca utrzymuje mieszkanie w dobrym stanie i zgłasza wszystkie szkody.",
    "czech": "Nájemce udržuje byt v dobrém stavu a všechny škody včas hlásí správci.",
    "finnish": "Vuokralainen pitää asunnon hyvässä kunnossa ja ilmoittaa vahingoista heti.",
    "turkish": "Kiracı evi iyi durumda tutar ve her türlü hasarı gecikmeden bildirir.",
    "vietnamese": "Người thuê phải giữ nhà trong tình trạng tốt và báo ngay mọi hư hỏng.",
    "welsh": "Rhaid i'r tenant gadw'r tŷ mewn cyflwr da a rhoi gwybod am unrhyw ddifrod.",
    "hungarian": "A bérlő köteles a lakást jó állapotban tartani és a károkat bejelenteni.",
    "swahili": "Mpangaji atatunza nyumba katika hali nzuri na kuripoti uharibifu wowote.",
}
# By script: a font that has it, and a sentence.
SCRIPTS = {
    "latin": ("DejaVuSerif", ENGLISH[0]),
    "cyrillic": ("DejaVuSans", "Наниматель обязан содержать жильё в порядке и сообщать о повреждениях."),
    "greek": ("DejaVuSans", "Ο ενοικιαστής διατηρεί την κατοικία σε καλή κατάσταση και δηλώνει ζημιές."),
    "hebrew": ("DejaVuSans", "השוכר ישמור על הדירה במצב טוב וידווח מיד על כל נזק שייגרם לה"),
    "georgian": ("DejaVuSans", "დამქირავებელი ვალდებულია ბინა კარგ მდგომარეობაში შეინახოს"),
    "arabic": ("NotoNaskhArabic-Regular", "يحافظ المستأجر على المسكن في حالة جيدة ويبلغ عن أي ضرر يلحق به"),
    "devanagari": ("NotoSansDevanagari-Regular", "किरायेदार मकान को अच्छी हालत में रखेगा और हर नुकसान की सूचना देगा"),
    "thai": ("NotoSansThai-Regular", "ผู้เช่าต้องดูแลรักษาบ้านให้อยู่ในสภาพดีและแจ้งความเสียหายให้ทราบโดยทันที"),
    "tamil": ("NotoSansTamil-Regular", "குடியிருப்பவர் வீட்டை நல்ல நிலையில் வைத்திருக்க வேண்டும்"),
}  # fmt: skip
