"""The numbers that the detector decides by, other than the `Thresholds` that a user can set.

Each comment says what a higher value does. Most trade a missed page against needless OCR, or either against
time. A change here needs a higher `identity.REVISION`, but no rebuild: a compiled module reads its numbers
once, at import, into the C variables of its `.pxd`. So an integer must stay one.

Facts of a file format, and "most" for more than half, stay where they are used. What counts as damage is
in `ocrtriage.pdf`.
"""

# ---- Limits. Higher ones read more huge pages to their end, and let one page take more time and memory.

MAX_PAGE_WORK = 512 << 20  # bytes scanned, forms included: they can multiply a small file without end
WORK_PER_FORM = 2048  # charged for each call of a form, so a higher charge stops a page sooner
MAX_FORM_DEPTH = 40  # forms inside forms
MAX_SAVED_STATES = 4096  # nested `q` operators that are restored exactly
MAX_IMAGES = 200_000  # on one page
MAX_IMAGE_PIXELS = 1e9  # PDFium draws larger images white
MAX_TILES_OVERLAPPING = 10_000  # of one pattern; PDFium would draw every one
MAX_INLINE_HEADER = 4096  # bytes of an inline image's dictionary
MAX_JUNK_WORDS = 1  # binary operators in content that is not called damaged: a byte-order mark
MAX_PAGE_CHARS = 1 << 21  # of text on one page
MAX_GLYPH_CHARS = 16  # that one glyph is taken to extract as
MAX_CMAP_WRITES = 1 << 20  # codes mapped for one font, whose ranges may overlap
MAX_WIDTH_WRITES = 1 << 18  # the same for its widths
MAX_SHAPE_GROUPS = 5000  # on one page; further shapes join the last group
MAX_REGIONS = 24  # on one page; more are merged into one
MAX_BITMAP_PIXELS = 6_000_000  # of one region; a larger one gets a lower resolution
MAX_BILEVEL_PIXELS = 2 * MAX_BITMAP_PIXELS  # of downsampled output; past it PDFium draws the region
MAX_DECODED_PIXELS = 4 * MAX_BITMAP_PIXELS  # of a grey or colour image; likewise
MAX_PREVIEW_PIXELS = MAX_DECODED_PIXELS / 2  # of its first rows
MAX_IMAGES_DECODED = 400  # in one region; likewise
MAX_IMAGES_CHECKED = 100  # for damage, on one page
MAX_ITEMS_HELD = 1_000_000  # characters of the pages that are checked together
ITEMS_AN_OBJECT = 8  # that a page, a span or an image counts as among them
MAX_CACHED_LINES = 200  # whose frames a worker keeps
MAX_KNOWN_WORDS = 200_000  # that were read in one file, and are not read again
MAX_PICTURES_KEPT = 12  # boxes in a page's evidence
MAX_ROWS_KEPT = 30  # likewise

# ---- L1: following text. Distances are in ems.

RUNNING_CHARS = 12  # in a row of one font; higher ignores more maths and bullets, and short garbled words
GUESSED_GLYPH_WIDTH = 0.5  # where widths are not read; higher spreads the text further along its line
STANDARD_GLYPH_WIDTH = 0.46  # of an accented letter in a standard font; likewise
PAGE_EDGE_POINTS = 2  # higher counts more text from just off the page
KERNING_MAX_SUMMED = 45  # thousandths of an em; higher is quicker, and foresees fewer of PDFium's spaces
LINE_MAX_RISE = 0.5  # higher joins superscripts to their words, and then one line to the next
OVERPRINT_REACH = 0.2  # of a glyph's width; higher takes a double letter for one printed twice
BLANK_MAX_WIDTH = 0.36  # of a glyph that extracts as a space; higher misses more letters that do
GLYPH_MAX_POINTS = 100  # of a Type 3 glyph; higher looks into fewer for pictures of text
SPAN_MAX_BACKSTEP = 0.7  # higher joins overprinted text into one span
SPAN_MAX_GAP = 1.5  # higher gives longer lines to read, and joins columns
SPAN_MAX_RISE = 0.3  # higher joins superscripts, and then neighbouring lines
UNFORESEEN_CHARS = 16  # from which PDFium is asked for the page's text; higher is quicker, and less sure
CODES_TO_LOSE_A_SIGN = 8  # codes that map to one space or sign; higher trusts more broken maps

# ---- L1: doubts about a font. A doubt costs a few lines of OCR, and a font without one is never checked.

LOST_SHARE = 0.022  # one fairly common letter, but not the ligatures; higher doubts fewer fonts
LOST_MIN_CHARS = 3  # higher doubts fewer short texts
ALPHABET_MIN_CODES = 7  # higher takes more lost text for rows of ornaments
SCATTERED_SHARE = 0.85  # of a page outside running text, to test it as one font; higher tests fewer pages
SCATTERED_LOST_ONE_IN = 5  # higher doubts such text with fewer losses, as formulas have
ACCENTED_SURPRISE = 4.0  # nats for an accented letter; higher doubts more of the languages that have them
UNUSUAL_SURPRISE = 5.5  # for a rare letter or sign; higher doubts source code and formulas too
COMMON_SURPRISE = 3.0  # for a usual letter of another script; higher doubts those scripts
LANGUAGE_SURPRISE = 3.3  # English is near 2.9, and shuffled letters near 3.7; higher doubts fewer
SURPRISE_SLACK = 1.0  # over the root of the sample's size; higher doubts fewer short texts
LANGUAGE_ALTERNATION = 0.5  # languages are near 0.67, and shuffled letters near 0.35; higher doubts more
ALTERNATION_SLACK = 0.5  # over the root of the sample's size; higher doubts fewer short texts
SAMPLE_MIN_CHARS = 10  # higher leaves more short texts untested
SAMPLE_MIN_PAIRS = 10  # of neighbouring letters; likewise
SAMPLE_ONE_IN = 8  # higher also tests the few signs in a table of figures
LETTERS_TO_MISS_NONE = 250  # from which all common letters must occur; higher doubts fewer
LOWER_CASE_MIN_LETTERS = 12  # distinct ones; higher lets capitals stand in for a lost letter

# ---- L1: the word test. A doubt costs a line or two of OCR, and a word without one is never checked.

VOTING_WORD_MIN_LETTERS = 4  # any list has most shorter strings; higher leaves more glyphs without a vote
MIN_GOOD_TO_BAD_VOTES = 2  # that vouch for a letter; higher doubts more of code and names
FONT_BAD_TO_GOOD_VOTES = 3  # for glyphs in their usual places to be trusted; higher doubts fewer fonts
VOTES_TO_DOUBT_A_PLACE = 5  # against such a glyph; higher doubts fewer repeated names, and wrong shapes
VOTES_TO_DOUBT_AN_IDEOGRAPH = 4  # higher doubts fewer words of one character, and wrong ones
IDEOGRAPH_LETTERS = 2  # that one says as much as; higher flags pages for fewer wrong ones
GLUED_GAP = 0.35  # of a word's mean step, by which two gaps in it differ; higher doubts less kerning
HONEST_GAP = 0.3  # of that step, for a space to need no reading; higher doubts more tight lines
HONEST_WIDTH = 0.42  # of that step, for the glyph before it; higher doubts more narrow letters
LEVEL_REACH = 0.17  # of a glyph's width, off its word's baseline; higher doubts more formulas
GLUED_MIN_LETTERS = 15  # of an unlisted word; higher doubts fewer names, and phrases without spaces
UNBROKEN_MIN_LETTERS = 23  # from which a compound is doubted too; likewise
SHORT_WORD_MAX_LETTERS = 4  # that may be joined to any listed word; higher doubts more compounds
JOINED_WORD_MIN_LETTERS = 5  # that two pieces make; higher doubts fewer chance pairs, and parted words
KOREAN_RUN_SYLLABLES = 12  # with no space, or each with one; higher doubts fewer
PIECES_MAX = 4  # before the last, that are tried as one word; higher is slower
SPACED_MIN_LETTERS = 6  # single ones in a row; higher doubts fewer formulas, and spaced words
REVERSED_MIN_LETTERS = 4  # higher doubts fewer names, and reversed words
WHOLE_LINE_SHARE = 0.6  # of a line, for its words to count as a line; higher flags fewer short lines
WHOLE_LINE_MIN_CHARS = 6  # likewise

# ---- L2: shapes that could be letters. More of them send more drawings to the pixel stage.

SHAPE_MIN_SEGMENTS = 5  # higher drops boxes, and then the plainest letters
CURVED_SHAPE_MIN_SEGMENTS = 3  # likewise
SHAPE_MIN_POINTS = 1.5  # higher drops dots, and then small print
SHAPES_ALONG_A_PAGE = 6  # the largest letter fits so many times; higher drops headlines
SHAPE_MIN_ASPECT = 0.1  # higher drops rules, and then narrow letters
SHAPE_MIN_CHANGE = 0.03  # in size from the shape before; higher drops markers, and then similar letters
STROKE_MAX_POINTS = 24.0  # of a letter made of short lines; higher finds larger ones, and table cells
STROKE_REACH_POINTS = 0.2  # between its lines; higher joins loose strokes, and then letters
SHAPE_GROUP_REACH = 2  # sizes between neighbours; higher makes fewer, larger groups

# ---- L2: regions. One that could not hold a line is never looked at.

COVERAGE_GRID = 256  # cells a side; higher measures the images' area more exactly, and more slowly
LINE_MIN_POINTS = (36, 3.5)  # length and height; higher skips icons, and then small print
LINE_MIN_PIXELS = (48, 5)  # of an image; likewise
LINE_MIN_SHAPES = 10  # higher skips logos, and then short lines
SPREAD_MIN_SHAPES = 4 * LINE_MIN_SHAPES  # from which all shapes are one region; higher misses sparse tables
MAX_ORNAMENT_IMAGES = 4  # distinct tiny ones; higher misses text whose letters are each an image
REGION_GAP_POINTS = 1  # higher joins more pieces into one region
LETTER_GAP = 1.5  # more, in thicknesses, between letter-sized pieces; likewise
LETTER_MAX_POINTS = 24  # higher takes larger pieces for letters
BUSY_DRAWING_SEGMENTS = 40  # on a page with no text; higher calls more drawings blank unseen

# ---- L3: shortcuts on bare scans. They can only flag a page, so they trade needless OCR for time.

SAMPLE_SCANS = 3  # that must hold text before the rest are flagged unseen; higher looks at more
SIMILAR_WEIGHT = 0.8  # of the lightest one's bytes a pixel; higher looks at more, and finds more blanks
PREVIEW_SHARE = 0.3  # of a scan's height, decoded first; higher settles more scans, each more slowly
PREVIEW_WEIGHT = 3.4  # times the writing that flags a scan; higher decodes more scans whole

# ---- L3: resolution, in pixels a point. Higher finds smaller print, and takes longer.

SCALE = 1.55  # about 110 dpi
SMALL_REGION_SCALE = 3.0  # a small picture is cheap, and is often shrunk to fit
SMALL_REGION_PIXELS = 400_000  # up to which it gets that
LAYER_SCALE = 1.3  # for a scan under an OCR layer of ordinary print
LAYER_MIN_CHARS = 200  # hidden ones; higher gives fewer scans that lower resolution
SMALL_PRINT_POINTS = 8  # likewise
SMALL_PAGE_POINTS = 0.75 * 792  # a shorter page is enlarged to this: its print is usually as much smaller
DITHER_SHRINK = 2  # for a second look at a scan with no writing; higher melts dither, and then print
SHRINK_TOLERANCE = 0.85  # of the resolution asked for, which whole-number shrinking may give
UNSMOOTHED_GAIN = 1.35  # more resolution for a bilevel scan that is drawn without smoothing
UNSMOOTHED_MIN_SHRINK = 1.9  # higher smooths more scans, which is slower
SHAPE_MARGIN_PIXELS = 4  # clear ground around shapes; higher takes in their neighbours
SLIVER_MAX_ROWS = 4  # of a scan's last strip; higher decodes more scans without it
MAX_SKEW_PIXELS = 1.5  # between images that are decoded together; higher spares PDFium, and blurs
OVERPRINT_GRAY = 140  # the lightest that ink on ink turns; higher shows more writing on a solid ground

# ---- L3: parting ink from paper. Levels are of 255.

MIN_CONTRAST = 22  # higher ignores show-through and paper grain, and then faint writing
INK_MIN_DEPTH = MIN_CONTRAST * 2 // 3  # below the local mean; higher thins strokes, and drops noise
INK_DEPTH_TENTHS = 3  # of the way from the mean to the darkest ink; higher parts letters, then breaks them
OWN_TILE_WEIGHT = 3  # against its neighbours' 1; higher keeps faint writing beside a dark rule, and noise
RULE_PIXELS = 72  # a longer run is dropped; higher keeps huge letters, and glues others to rules
COMPONENT_MIN_PIXELS = 4  # higher drops specks, and then small print
TONE_MARGIN_ONE_IN = 10  # of each side is left out of the tone; higher takes in a scanner's dark edges
PAPER_DECILE = 9  # of the tiles' lightest levels; higher calls more of a page toned
DARKEST_PAPER = 128  # likewise
EXPOSURE_SAMPLES = 500  # pixels that tell the paper's level; higher is surer and slower
BLACK_LEVEL = 15  # higher brightens fewer dark pictures
BRIGHT_PAPER = 235  # that they are brightened to; higher finds fainter writing, and noise
DARK_MAX_LETTERS = 90  # that one may show as it is; higher brightens more
BRIGHTENED_MIN_LETTERS = 26  # that this must add; higher flags less noise
PICTURE_TONED_SHARE = 0.06  # higher calls more faint pictures blank

# ---- L3: chaining components into rows. Sizes are in heights of the row, unless the name has a unit.

ROW_MIN_PIXELS = 3.0  # of a component's height; higher drops specks, and then small print
ROW_MIN_MEAN_PIXELS = ROW_MIN_PIXELS + 0.5  # of a row's; likewise
LANE_PIXELS = 3.0  # of the index of open chains; higher is quicker, and loses rows that lie close
CHAIN_MAX_GAP = 1.7  # higher joins spaced words, and then columns and chance neighbours
CHAIN_MIN_OVERLAP = 0.55  # higher breaks uneven writing, and chains less noise
CHAIN_MAX_GROWTH = 2.4  # higher takes in initials, and then pictures
CHAIN_MIN_GROWTH = 0.25  # higher leaves out punctuation, and then small letters
CHAIN_DRIFT = 0.2  # towards each new component; higher follows a bent row, and strays from a straight one
ROW_MIN_LENGTH = 1.2  # higher drops single signs, and then short words
ROW_MIN_LETTERS = 2  # likewise
SLOPE_MIN_SPREAD = 4  # in square heights; higher takes more short rows as level
JOINED_MIN_COMPONENTS = 4  # higher counts fewer rows as joined script, which has more letters
JOINED_MIN_LENGTH = 1.5  # of a component; likewise
WORD_MIN_LETTERS = 5  # for a row to tell the writing's direction, or to cross it; higher trusts fewer
ONE_DIRECTION_SHARE = 0.7  # of components in level rows; higher tries more pictures turned, which is slower
CHANCE_SHARE = 0.03  # of components look like writing by chance; higher ignores noise, and writing in it
SLANT_STEP_DEGREES = 10  # higher is quicker, and misses angles
SLANT_MAX_COMPONENTS = 300  # higher tries every angle on busier pictures, which is slow
SLANT_MAX_LEVEL_LETTERS = 26  # in the longest level row; likewise
SLANT_MIN_LETTERS = 8  # also asked of rows amid noise; higher drops chance rows, and short stamps
SLANT_MIN_LENGTH = 3  # likewise
SLANT_MIN_GAIN = 1.5  # over the longest level row; higher keeps more slanted lines in pieces

# ---- L3: whether a row is writing. A stricter value rejects photos and bar codes, and then odd writing.

STRIP_SAMPLES_A_HEIGHT = 16  # higher sees thinner strokes, more slowly
STRIP_MIN_CONTRAST = 20  # higher is stricter
STRIP_LINE_OFFSET = 0.24  # of the outer two of three sampled lines; higher passes over small letters
STRIP_MIN_STROKES = 1.8  # on all three, for each height of length; higher is stricter
STRIP_MIN_UNEVEN = 0.15  # share of ink on just one outer line; higher is stricter
STRIP_MAX_FILL = 0.8  # of the middle line; higher passes bold print, and then bars
LETTERS_A_HEIGHT = 1.4  # higher makes each row count for more
JOINED_LETTERS_A_HEIGHT = 2.2  # likewise
STROKES_A_LETTER = 3.0  # one on each line; higher makes a sparse row count for less
GROUND_LAGS_A_HEIGHT = 2  # higher compares nearer points, and so passes ground that changes slowly
GROUND_MAX_ROUGHNESS = 0.13  # of the contrast; higher passes writing on photos, and then the photos
GROUND_ROUGHNESS_A_LETTER = 0.015  # the same for a short row, which comes about by chance more easily
CLEARER_SIDE_RATIO = 2  # one side must be so much smoother still; higher is stricter
GROUND_TRIES = 4  # lines on each side; higher finds a clear one more often
GROUND_GAP_PIXELS = 0.6  # to the first; higher clears blurred letters, and meets the next row
GROUND_STEP = 0.2  # heights between them; likewise
EDGE_ROUGHNESS = 6.0  # given to a side off the picture; higher is stricter on tightly cropped text
EDGE_PENALTY = 1.01  # so that a photo's edge is never the clearer side; 1 would let it be
ONE_LINE_HEIGHTS = 3  # a thinner picture is cropped to its text; higher spares more that penalty

# ---- L3: pen marks, which find handwriting that forms no row. A stricter value counts less noise too.

MARK_MIN_PIXELS = 6  # higher is stricter
MARK_MAX_ASPECT = 10  # higher takes in dashes and scratches
MARK_MIN_THINNESS = 36  # outline squared over area; higher is stricter
MARK_MAX_PEN_PIXELS = 6.0  # higher takes in felt pens, and then blots
MARK_INK_SAMPLES = 16  # across its middle; higher meets a thin stroke more surely, and more slowly
MARK_SIDE_SAMPLES = 8  # of the ground on each side; higher is surer and slower
MARK_GROUND_PIXELS = 1.5  # from the mark to those; higher clears its blur, and meets its neighbours
MARK_GROUND_ONE_IN = 8  # of the contrast, by which clear ground may differ from paper; higher is stricter
MARK_CLEAR_TENTHS = 6  # of the ground around it; higher is stricter

# ---- L3: text that lies on ink. Distances are in ems. Higher covers more ink, so fewer pages are flagged.

COVER_SEARCH_REACH = 1.5  # from a row to the spans that are tried
COVER_MAX_SIZE = 4  # in the row's heights; a watermark covers nothing
COVER_ABOVE = 1.1  # the baseline
COVER_BELOW = 0.4  # likewise
COVER_POINT_REACH = 2  # around a span of no length

# ---- L3: weighing the ink that no text covers.

LOGO_MIN_PAGES = 3  # on which a picture stands in one place; higher flags more logos with a motto
LOGO_MAX_LETTERS = 70  # of such a picture; higher misses a pictured notice on every page
MARGIN_SHARE = 0.07  # of a page's head and foot; higher discounts more mastheads, and more real lines
MARGIN_WEIGHT = 2 / 3  # of a row there; higher flags more letterheads
PHRASE_MIN_LETTERS = 9  # higher ignores logos, and then labels
PHRASE_MIN_POINTS = 60  # likewise
HAND_LETTER_POINTS = 9  # ink undercounts handwriting, so length counts too; higher counts it for less
HAND_MAX_HEIGHT_POINTS = 50  # higher counts headlines by their length too
SIGNATURE_MIN_HEIGHT = 2  # in heights of the covered rows; higher discounts fewer signatures
SIGNATURE_MAX_LETTERS = 25  # higher discounts headlines too
SIGNATURE_DISCOUNT = 2  # one in so many of their letters is ignored; higher flags more signed scans
SPARSE_LETTERS_A_CHAR = 3  # that flag a page of little text and small pictures; higher flags fewer
SCAN_LETTERS_A_CHAR = 2  # from which a page's text is a mere stamp; higher says `image_text` more often

# ---- L3: reading one line, which takes as long as the line is wide.

LINE_HEIGHT_PIXELS = 36  # that of the usual networks, so nothing is scaled twice
LINE_MARGIN_PIXELS = 4  # at each end; higher takes in the next word
LINE_SOURCE_PIXELS = 30  # the height at which a scan is decoded for it; higher is sharper and slower
LINE_SQUEEZE = 0.8  # of its width; higher reads narrow print better, more slowly
LINE_LONGEST = 60  # heights that are read at most
LINE_MAX_GAP = 2.5  # ems; higher joins a table's columns into one line
FONT_LINE_HEIGHT = 1.3  # ems; higher keeps accents, and takes in the next line
FONT_LINE_LIFT = 0.27  # ems from the baseline to the line's middle; higher cuts off descenders
EXTRACTION_REACH = 0.2  # heights from that middle; higher extracts the next line too
MAX_LINES_ASKED = 2000  # of PDFium, on one page
SCRIPTS_TRIED = 2  # on a line that makes no sense; higher is slower
PASSAGE_LIKENESS = 80  # percent, for text elsewhere to be a line's; higher flags more layers that lie askew

# ---- L3: sampling doubtful words, in a font or in an OCR layer. Higher is surer and slower.

EXCERPTS_A_PAGE = 60
EXCERPT_CHARS = 32  # from the first doubtful word that is read of a line to the last
EXCERPT_GAP = 8  # characters between two that are read together
EXCERPT_MIN_CHARS = 14  # with the characters around
EXCERPT_MARGIN = 3  # of those, on each side
WRONG_MIN_WORDS = 3  # that must be read otherwise before any counts, and before they stand for unread ones
UNLIKE_LINE_WEIGHT = 1.5  # of such a word, where little else agrees
WRONG_WORD_SHARE = 0.4  # of a long word or a line, for all of it to count as wrong
SAMPLE_MAX_UNKNOWN_WORDS = 6  # of a kind, before it is given up
# Letters that are taken as wrong before a sample shows any, for each kind of word in `words/doubts.py`.
BENEFIT_LETTERS = {"L": 0.5, "P": 6, "U": 20, "R": 4, "F": 2, "J": 120, "I": 6}
BENEFIT_LETTERS_OF_A_FAULT = 40
FREQUENT_IDEOGRAPH = 4  # times on a page, from which one is read for its own sake
SPREAD_EXCERPTS = 8  # of a layer's listed words, and of its figures, however right the first ones are
LETTERS_A_SPREAD_EXCERPT = 100  # lower gives a short layer more of those
GOLDEN_SECTION = 0.618034  # as a step, it spreads any number of samples evenly

# ---- L3: weighing what was found in fonts.

SAMPLE_LOST_PAGES = 3  # that must prove garbled before the rest are flagged unread; higher reads more
LOST_PAGE_MIN_CHARS = 500  # in lost text, for a page to be one of those; likewise
RUNNING_LINE_MIN_CHARS = 24  # in one font, for an unknown line to count; higher ignores more formulas
MATHS_SIGN_ONE_IN = 12  # higher clears more text as formulas
SHORT_PAGE_GARBLED_SHARE = 2 / 3  # of a page with little text; higher flags fewer
SHORT_PAGE_GARBLED_FLOOR = 0.5  # of `garbled_chars`, however little text; likewise

# ---- L3: trying the rows of a picture. Sizes are in pixels of a line as line OCR takes it.

ROWS_TRIED = 10  # the longest; higher is surer and slower
ROWS_TO_STAND = 2  # of writing, for a flag to stand at once; likewise
ROWS_KEPT_ONE_IN = 3  # of those tried, for the untried ones to count; higher flags more charts
PATTERNS_ONE_IN = 2  # of a picture's rows, for only its words to count; higher misses more handwriting
PATTERN_REPETITION = 0.55  # monospaced print is near 0.3; higher takes more hatching for writing
PATTERN_SPILL = 0.145  # print is near 0.04, and a hand near 0.08; higher takes more markers for writing
PATTERN_RULE_SHARE = 0.7  # of the height, for an upright stroke to be a rule; higher dismisses more forms
PATTERN_EDGE_PIXELS = 5  # higher counts ascenders as spilt
PATTERN_INK_DEPTH = 0.4  # of the darkest; higher leaves out faint ink
READ_LETTERS_AN_INKED_ONE = 2  # at most; higher reads the rows of more pictures
READ_LINE_SHARE = 0.65  # of `line_letters`, where words were read; higher flags fewer signs in photos

# ---- L3: earlier OCR layers.

LAYER_LOOSE_RATIO = 20  # loose letters to each covered one; higher takes a stamp for a layer
LAYER_CHARS_RATIO = 3  # visible characters to each covered letter; higher takes text on a picture for one
COVERED_ROW_LOOSE_ONE_IN = 4  # higher reads only rows that are more fully covered
LAYER_LINE_HEIGHT = 1.75  # in heights of the ink; higher keeps accents, and takes in the next line
LAYER_ROW_REACH = 0.6  # heights from a word to its row of ink; higher reads the wrong row more often
LAYER_END_REACH = 1.5  # heights from a word to its row's end; higher cuts fewer words, and is slower
LAYER_MIN_WORDS_FOUND = 3  # to pass a layer; higher reads more lines, and leaves short layers `uncertain`
LAYER_FOUND_SHARE = 0.4  # of all words read; higher leaves more poor scans `uncertain`
LAYER_MAX_UNCONFIRMED = 16  # excerpts that are read only to find those words; higher is surer and slower
ODD_LINE_MIN_LETTERS = 24  # outside listed words; higher reads fewer names, and short wrong lines
JUNK_ONE_IN = 12  # of a layer must be such lines for junk to count; higher flags more formulas
LEFT_OUT_MIN_LETTERS = 14  # of a loose row, for it to be read; higher reads fewer logos, and short lines

# ---- Comparing extractors.

REPAIR_LOST_CHARS = 20  # that qpdf finds in a repaired page and PDFium does not; higher calls fewer damaged
REPAIR_LOST_SHARE = 0.02  # likewise
OVERPRINT_RATIO = 2  # PDFium's letters to Poppler's, which drops doubled text; higher forgives more

# ---- Confidence where nothing was weighed, so that there is none to fit. Higher puts pages later in review.

CONFIDENCE_TOSS_UP = 0.5  # a doubt that nothing settled
CONFIDENCE_MAX = 0.99
CONFIDENCE_EMPTY = 0.98  # nothing that could hold text
CONFIDENCE_UNSEEN_SCAN = 0.9
CONFIDENCE_LOST_FONT = 0.8  # before it is read
