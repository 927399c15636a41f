-- A record and a query are both reduced to words by `search_words`, which asks nothing of the
-- locale. The optional index is made by `search --index`, not here.

-- One letter, in lower case and without its accents. Й is a letter of its own.
CREATE FUNCTION search_letter(letter text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN letter IN ('ß', 'ẞ') THEN 'ss' WHEN letter IN ('Й', 'й') THEN 'й' ELSE translate(
    left(normalize(letter, NFD), 1),
    'ÆÐØÞĐĦŁŊŒŦƁƂƄƆƇƉƊƋƎƏƐƑƓƔƖƗƘƜƝƟƢƤƦƧƩƬƮƱƲƳƵƷƸƼǤǶǷȜȠȢȤȻȽɁɃɄɅɆɈɊɌɎͰͲͶͿΑΒΓΔΕΖΗΘΙΚΛΜΝΞ'
    'ΟΠΡΣΤΥΦΧΨΩςϏϘϚϜϞϠϢϤϦϨϪϬϮϷϺϽϾϿЂЄЅІЈЉЊЋЏАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯѠѢѤѦѨѪѬѮѰѲѴ'
    'ѸѺѼѾҀҊҌҎҐҒҔҖҘҚҜҞҠҢҤҦҨҪҬҮҰҲҴҶҸҺҼҾӀӃӅӇӉӋӍӔӘӠӨӶӺӼӾԀԂԄԆԈԊԌԎԐԒԔԖԘԚԜԞԠԢԤԦԨԪԬԮԱԲԳԴԵԶԷԸԹ'
    'ԺԻԼԽԾԿՀՁՂՃՄՅՆՇՈՉՊՋՌՍՎՏՐՑՒՓՔՕՖᲐᲑᲒᲓᲔᲕᲖᲗᲘᲙᲚᲛᲜᲝᲞᲟᲠᲡᲢᲣᲤᲥᲦᲧᲨᲩᲪᲫᲬᲭᲮᲯᲰᲱᲲᲳᲴᲵᲶᲷᲸᲹᲺᲽᲾᲿỺỼỾı',
    'æðøþđħłŋœŧɓƃƅɔƈɖɗƌǝəɛƒɠɣɩɨƙɯɲɵƣƥʀƨʃƭʈʊʋƴƶʒƹƽǥƕƿȝƞȣȥȼƚɂƀʉʌɇɉɋɍɏͱͳͷϳαβγδεζηθικλμνξ'
    'οπρστυφχψωσϗϙϛϝϟϡϣϥϧϩϫϭϯϸϻͻͼͽђєѕіјљњћџабвгдежзиклмнопрстуфхцчшщъыьэюяѡѣѥѧѩѫѭѯѱѳѵ'
    'ѹѻѽѿҁҋҍҏґғҕҗҙқҝҟҡңҥҧҩҫҭүұҳҵҷҹһҽҿӏӄӆӈӊӌӎӕәӡөӷӻӽӿԁԃԅԇԉԋԍԏԑԓԕԗԙԛԝԟԡԣԥԧԩԫԭԯաբգդեզէըթ'
    'ժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆაბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭხჯჰჱჲჳჴჵჶჷჸჹჺჽჾჿỻỽỿi') END;

-- The words of a text, with one space between them. In a script that does not set its words apart,
-- each character is a word, so that a word of the language is a phrase.
CREATE FUNCTION search_words(given text) RETURNS text LANGUAGE plpgsql
IMMUTABLE STRICT PARALLEL SAFE COST 2000 AS $$
DECLARE
    words text COLLATE "C" := given;
    letter text;
    unspaced CONSTANT text := '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30ff'
        '\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003ffff]';
BEGIN
    IF octet_length(words) > length(words) THEN
        -- A letter that no query has stands for the end of a clause, so that no word spans it.
        IF words ~ '[。、，！？]' THEN
            words := regexp_replace(
                words, '(' || unspaced || ')[。、，！？]+(?=' || unspaced || ')', '\1 ǁ ', 'g');
        END IF;
        -- What is invisible, then punctuation and symbols.
        words := regexp_replace(
            words, '[\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]+', '', 'g');
        words := regexp_replace(
            words, '[\u0080-\u00a9\u00ab-\u00b4\u00b6-\u00b9\u00bb-\u00bf\u00d7\u00f7\u02bc\u037e'
            '\u0387\u055a-\u055f\u0589\u05be\u05f3\u05f4\u060c\u061b\u061f\u066a-\u066d\u06d4\u0964'
            '\u0965\u0f0b-\u0f14\u1360-\u1368\u2000-\u2bff\u2e00-\u2e7f\u3000-\u3004\u3008-\u3020'
            '\u30fb\ue000-\uf8ff\ufe10-\ufe6f\uff5f-\uff65\uffe0-\uffff\U0001f000-\U0001faff]+',
            ' ', 'g');
    END IF;
    IF octet_length(words) > length(words) THEN
        -- The time that `normalize` takes is the square of a run of accents.
        IF octet_length(words) > 20000 THEN
            words := regexp_replace(words, '[^\u0001-\u007f\u3041-\u3096\u3400-\u9fff]{200}',
                                    '\& ', 'g');
        END IF;
        -- Accents that stand alone, and the vowel signs of Hebrew and Arabic.
        words := regexp_replace(
            normalize(words, NFKC), '[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]+', '', 'g');
        -- Many times faster than to translate the whole text.
        FOR letter IN SELECT DISTINCT string_to_table(regexp_replace(
            words, '[^\u00c0-\u042f\u0450-\u0556\u1c90-\u1cbf\u1e00-\u1fff]+', '', 'g'), NULL)
        LOOP
            words := replace(words, letter, search_letter(letter));
        END LOOP;
        words := regexp_replace(words, unspaced, ' \& ', 'g');
    END IF;
    words := lower(words);
    IF strpos(words, '++') > 0 OR strpos(words, '#') > 0 THEN
        words := regexp_replace(words, '\m([a-z])\+\+', '\1plusplus ', 'g');
        words := regexp_replace(words, '\m([a-z])#', '\1sharp ', 'g');
    END IF;
    RETURN btrim(regexp_replace(
        words, '[^a-z0-9\u0080-\U0010ffff]{2,}|[^ a-z0-9\u0080-\U0010ffff]', ' ', 'g'));
END $$;

-- The title and each other field, with a bar after each so that no phrase spans two.
CREATE FUNCTION search_document(VARIADIC fields text[]) RETURNS text LANGUAGE plpgsql
IMMUTABLE PARALLEL SAFE COST 5000 AS $$
DECLARE
    document text := ' ';
    field text;
BEGIN
    FOREACH field IN ARRAY fields LOOP
        document := document || coalesce(search_words(field) || ' ', '') || '| ';
    END LOOP;
    RETURN document;
END $$;

-- HTML without its tags. Of the named entities, accented letters stay and the rest become spaces:
-- a sanitised entry spells only &, <, > and the no-break space that way.
CREATE FUNCTION search_html(given text) RETURNS text LANGUAGE plpgsql
IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$
DECLARE
    html text COLLATE "C" := given;
    number text;
BEGIN
    html := regexp_replace(html, '</?(?:a|abbr|b|code|del|em|i|ins|mark|s|small|span|strong|u|wbr)'
                                 '(?:\s(?:[^<>"]|"[^"]*")*)?>', '', 'gi');
    html := regexp_replace(html, '<[a-zA-Z/!](?:[^<>"]|"[^"]*")*>', ' ', 'g');
    IF strpos(html, '&') = 0 THEN
        RETURN html;
    END IF;
    FOR number IN SELECT DISTINCT (regexp_matches(html, '&#([0-9]{2,5}|x[0-9a-f]{2,4});', 'gi'))[1]
                  LIMIT 1000
    LOOP
        html := replace(html, '&#' || number || ';', (
            SELECT CASE WHEN code BETWEEN 39 AND 55295 THEN chr(code) ELSE ' ' END
            FROM coalesce(CASE WHEN number ~ '^[0-9]' THEN number::integer END,
                          ('x' || lpad(substr(number, 2), 8, '0'))::bit(32)::integer) AS code));
    END LOOP;
    html := regexp_replace(html, '&([a-zA-Z])(?:acute|grave|circ|uml|tilde|cedil|ring);', '\1', 'g');
    RETURN regexp_replace(html, '&#?[a-zA-Z0-9]+;', ' ', 'g');
END $$;

-- A URL without its scheme and login, and with its escapes read if they are UTF-8.
CREATE FUNCTION search_url(url text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT COST 500 AS $$
BEGIN
    url := regexp_replace(url, '^[a-z]+://([^/]*@)?', '');
    IF strpos(url, '%') = 0 THEN
        RETURN url;
    END IF;
    RETURN (SELECT convert_from(string_agg(coalesce(decode(piece[1], 'hex'),
                                                    convert_to(piece[2], 'UTF8')), ''), 'UTF8')
            FROM regexp_matches(url, '%([0-9a-fA-F]{2})|([^%]+|%)', 'g') AS piece);
EXCEPTION WHEN character_not_in_repertoire THEN
    RETURN url;
END $$;

-- The strings and numbers of a user's record, without the names of its fields.
CREATE FUNCTION search_json(data jsonb) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT string_agg(value #>> '{}', ' ') FROM jsonb_path_query(
    data, 'strict $.** ? (@.type() == "string" || @.type() == "number")') AS value);

-- A query is a list of '+wanted words', '-unwanted words' and 'or'. This reduces their words.
CREATE FUNCTION search_query(terms text[]) RETURNS text[] IMMUTABLE STRICT PARALLEL SAFE
RETURN ARRAY(SELECT CASE term WHEN 'or' THEN term
                    ELSE left(term, 1) || ' ' || search_words(substr(term, 2)) || ' ' END
             FROM unnest(terms) AS term);

-- What a match is. It reads the words, since a tsvector forgets the positions in a long text.
CREATE FUNCTION search_matches(document text, query text[]) RETURNS boolean LANGUAGE plpgsql
IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    term text;
    holds boolean := true;
BEGIN
    FOREACH term IN ARRAY query LOOP
        IF term = 'or' THEN
            EXIT WHEN holds;
            holds := true;
        ELSIF holds THEN
            holds := (length(term) > 3 AND strpos(document, substr(term, 2)) > 0)
                     = starts_with(term, '+');
        END IF;
    END LOOP;
    RETURN holds;
END $$;

-- Each wanted term counts 2 in the title, and up to 1 for how often it comes in a text that long.
CREATE FUNCTION search_score(document text, query text[]) RETURNS float8 LANGUAGE plpgsql
IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    term text;
    times float8;
    score float8 := 0;
BEGIN
    FOREACH term IN ARRAY query LOOP
        CONTINUE WHEN NOT starts_with(term, '+');
        term := substr(term, 2);
        -- Twice, since a match takes the space with which its neighbour would begin.
        times := (octet_length(document)
                  - octet_length(replace(replace(document, term, ' '), term, ' ')))
                 / (octet_length(term) - 1);
        score := score + times / (times + 1 + octet_length(document) / 2000.0::float8)
                 + 2 * (strpos(split_part(document, '|', 1), term) > 0)::integer;
    END LOOP;
    RETURN score;
END $$;

-- What the index holds. A tsvector has no room for a word of 2 kB or for 1 MB of them, so a longer
-- document is a candidate for every query.
CREATE FUNCTION search_terms(document text) RETURNS tsvector IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN octet_length(document) > 1000000 THEN '*'::tsvector ELSE array_to_tsvector(ARRAY(
    SELECT word FROM string_to_table(document, ' ') AS word
    WHERE octet_length(word) BETWEEN 1 AND 500)) END;
