"""The words of headers and results, by language. Case and accents do not count, and a phrase has no spaces.

A word may have several meanings, as "place" and "time" do. The cells of its column decide between them.
"""

# In headers. A header is made of these words, as in `home_team_score`, `Heimtore` or `主队得分`.
HEADERS: dict[str, dict[str, str]] = {
    "English": {
        "home": "home host hosts", "away": "away visitor visitors visiting road guest guests",
        "white": "white", "black": "black", "red": "red", "blue": "blue", "green": "green", "orange": "orange",
        "yellow": "yellow gold", "left": "left", "right": "right",
        "east": "east", "south": "south", "west": "west", "north": "north",
        "winner": "winner winners winning victor wonby", "loser": "loser losers losing looser",
        "opponent": "opponent opponents opp opposition against",
        "player": "player players p user driver athlete competitor participant participants runner rider fighter"
        " boxer wrestler model member",
        "team": "team teams t side sides club", "partner": "partner teammate",
        "position": "attack attacker offense offence defense defence defender front back goalie keeper striker",
        "name": "name names fullname username nickname displayname", "id": "id uuid fideid",
        "first name": "firstname givenname forename christianname", "surname": "lastname surname familyname",
        "sets": "sets", "score": "score scores scored", "goals": "goals goal runs",
        "games": "games legs frames maps racks", "points": "points point pts vp", "wins": "wins win won",
        "set": "set game leg frame", "tiebreak": "tiebreak tiebreaker matchtiebreak supertiebreak",
        "final": "final ft full fulltime total", "result": "result results res outcome wl wdl",
        "draw": "draw drawn tie tied", "neutral": "neutral neutralvenue neutralsite neutralground",
        "status": "status termination comment forfeit walkover bye",
        "date": "date datetime timestamp", "time": "time kickoff", "start": "start started utc",
        "year": "year", "month": "month", "day": "day",
        "tournament": "event tournament tourney competition", "round": "round",
        "group": "table heat group division category class",
        "match": "match game race contest heat bout fight",
        "rank": "rank ranks place places position pos placing placement finish finishing strokes",
        "advantage": "advantage ishome", "rating": "rating elo glicko rtg initialrating startrating",
        "rd": "rd deviation ratingdeviation", "volatility": "volatility vol sigma",
        "aside": "referee ref umpire arbiter judge official scorer marker coach manager captain toss mvp reporter"
        " reported recorded entered submitted witness birth born dob birthday updated modified joined venue city"
        " country",
        "filler": "of the is for s no nr num number count",
    },
    "German": {
        "home": "heim gastgeber", "away": "gast gäste auswärts", "white": "weiss", "black": "schwarz",
        "red": "rot", "blue": "blau", "winner": "sieger gewinner", "loser": "verlierer", "opponent": "gegner",
        "player": "spieler spielerin teilnehmer fahrer", "team": "mannschaft verein",
        "first name": "vorname", "surname": "nachname familienname",
        "sets": "sätze", "score": "spielstand endstand", "goals": "tore", "games": "spiele", "points": "punkte",
        "set": "satz", "result": "ergebnis resultat endergebnis", "draw": "unentschieden remis",
        "status": "bemerkung kommentar", "date": "datum", "time": "uhrzeit zeit anstoss",
        "year": "jahr", "month": "monat", "day": "tag", "tournament": "turnier wettbewerb",
        "round": "runde spieltag", "group": "tisch gruppe", "match": "spiel partie rennen begegnung",
        "rank": "platz rang platzierung", "rating": "wertung",
        "aside": "schiedsrichter trainer geburtsdatum geburtstag", "filler": "der des nummer",
    },
    "French": {
        "home": "domicile dom recevant locaux", "away": "extérieur ext visiteur visiteurs",
        "white": "blancs blanc", "black": "noirs noir", "red": "rouge", "blue": "bleu",
        "winner": "vainqueur gagnant gagnants", "loser": "perdant perdants vaincu", "opponent": "adversaire",
        "player": "j joueur joueurs joueuse pilote", "team": "équipe", "partner": "partenaire",
        "name": "nom", "first name": "prénom", "sets": "manches", "goals": "buts", "games": "jeux",
        "set": "manche", "result": "résultat", "status": "statut commentaire", "time": "heure",
        "year": "année", "month": "mois", "day": "jour", "tournament": "tournoi compétition",
        "round": "ronde journée tour", "group": "poule groupe", "match": "partie rencontre course",
        "rank": "classement rang", "aside": "arbitre entraîneur naissance", "filler": "de du à numéro",
    },
    "Spanish": {
        "home": "local casa", "away": "visitante visita fuera", "white": "blancas", "black": "negras",
        "red": "rojo", "blue": "azul", "winner": "ganador ganadora ganadores",
        "loser": "perdedor perdedora perdedores",
        "opponent": "rival oponente", "player": "jugador jugadora jugadores piloto", "team": "equipo pareja",
        "partner": "compañero", "name": "nombre", "surname": "apellido apellidos",
        "score": "marcador puntuación puntaje tanteo", "goals": "goles gol carreras", "games": "juegos",
        "points": "puntos", "result": "resultado", "draw": "empate", "status": "estado comentario",
        "date": "fecha", "time": "hora", "year": "año", "month": "mes", "day": "día",
        "tournament": "torneo competición campeonato", "round": "ronda jornada", "group": "mesa grupo",
        "match": "partido partida carrera", "rank": "puesto posición lugar",
        "aside": "árbitro entrenador nacimiento", "filler": "de del",
    },
    "Portuguese": {
        "home": "mandante casa", "away": "visitante fora", "white": "brancas", "black": "pretas",
        "winner": "vencedor ganhador", "loser": "perdedor", "opponent": "adversário",
        "player": "jogador jogadora jogadores", "team": "time equipe equipa clube dupla", "partner": "parceiro",
        "name": "nome", "surname": "sobrenome apelido", "score": "placar pontuação", "goals": "gols golos",
        "points": "pontos", "date": "data", "time": "horário", "tournament": "torneio competição",
        "round": "rodada", "match": "jogo corrida", "rank": "posição colocação",
        "aside": "técnico nascimento", "filler": "do da",
    },
    "Italian": {
        "away": "ospite ospiti trasferta", "white": "bianco", "black": "nero", "red": "rosso", "blue": "blu",
        "winner": "vincitore", "loser": "perdente sconfitto", "opponent": "avversario",
        "player": "giocatore", "team": "squadra coppia", "surname": "cognome", "score": "punteggio", "goals": "reti",
        "points": "punti", "result": "risultato esito", "time": "ora orario", "round": "giornata turno",
        "match": "partita gara", "rank": "posizione", "filler": "di in",
    },
    "Dutch": {
        "home": "thuis", "away": "uit", "white": "wit", "black": "zwart", "winner": "winnaar",
        "loser": "verliezer", "opponent": "tegenstander", "player": "speler", "team": "ploeg", "name": "naam",
        "first name": "voornaam", "surname": "achternaam", "goals": "doelpunten", "points": "punten",
        "result": "uitslag", "time": "tijd", "tournament": "toernooi", "match": "wedstrijd", "rank": "plaats",
    },
    "Scandinavian": {
        "home": "hemma hjemme", "away": "borta borte ude", "winner": "vinnare vinner vinder",
        "loser": "förlorare taper taber", "player": "spelare spiller", "team": "lag hold", "name": "namn navn",
        "goals": "mål", "points": "poäng poeng", "date": "dato", "round": "omgång",
    },
    "Polish": {
        "home": "gospodarz gospodarze gospodarzy", "away": "gość goście gości", "white": "białe", "black": "czarne",
        "winner": "zwycięzca", "loser": "przegrany", "opponent": "rywal przeciwnik",
        "player": "gracz zawodnik", "team": "drużyna",
        "first name": "imię", "surname": "nazwisko", "goals": "bramki gole", "points": "punkty",
        "result": "wynik", "round": "runda kolejka", "match": "mecz", "rank": "miejsce",
    },
    "Turkish": {
        "home": "evsahibi", "away": "deplasman", "white": "beyaz", "black": "siyah", "winner": "kazanan galip",
        "loser": "kaybeden", "opponent": "rakip", "player": "oyuncu", "team": "takım", "score": "skor",
        "points": "puan", "result": "sonuç", "date": "tarih", "tournament": "turnuva", "match": "maç",
    },
    "Russian": {
        "home": "хозяева хозяев", "away": "гости гостей", "white": "белые", "black": "черные",
        "winner": "победитель", "loser": "проигравший", "opponent": "соперник", "player": "игрок",
        "team": "команда", "name": "имя", "surname": "фамилия", "score": "счет", "goals": "голы",
        "points": "очки", "result": "результат", "date": "дата", "time": "время", "tournament": "турнир",
        "round": "тур", "match": "матч игра", "rank": "место", "rating": "рейтинг",
    },
    "Korean": {
        "home": "홈 안방", "away": "원정 방문 어웨이", "white": "백", "black": "흑",
        "red": "홍 레드", "blue": "청 블루",
        "east": "동", "south": "남", "west": "서", "north": "북",
        "winner": "승자 승리 우승 우승자 이긴", "loser": "패자 패배", "opponent": "상대",
        "player": "선수 플레이어 참가자 회원", "team": "팀 구단", "partner": "파트너", "name": "이름 성명 명 닉네임",
        "id": "아이디", "score": "점수 득점 스코어", "goals": "골", "points": "포인트 승점", "set": "세트",
        "final": "최종", "result": "결과 승패", "draw": "무승부", "status": "상태 비고",
        "date": "날짜 일자 일시 경기일", "time": "시간 시각", "year": "년 연도 년도", "month": "월", "day": "일",
        "tournament": "대회", "round": "라운드 회차", "group": "조", "match": "경기 게임 대국",
        "rank": "순위 등수 위 등", "rating": "레이팅", "aside": "심판 감독 생년월일", "filler": "번호",
    },
    "Japanese": {
        "home": "ホーム", "away": "アウェイ アウェー ビジター", "white": "白 白番", "black": "黒 黒番",
        "red": "赤 紅", "blue": "青", "left": "先手", "right": "後手",
        "east": "東 東家", "south": "南 南家", "west": "西 西家", "north": "北 北家",
        "winner": "勝者 勝利", "loser": "敗者 敗戦", "opponent": "相手 対戦相手",
        "player": "選手 プレイヤー プレーヤー 対局者 参加者", "team": "チーム", "name": "名前 氏名 名",
        "score": "スコア 得点 点数 素点", "points": "ポイント 点", "set": "セット", "result": "結果 勝敗",
        "status": "備考", "date": "日付 日時 試合日 対局日 開催日 年月日", "time": "時刻 時間 キックオフ",
        "year": "年 年度", "month": "月", "day": "日", "tournament": "大会 棋戦", "round": "節 回戦 ラウンド",
        "group": "卓", "match": "試合 対局 ゲーム レース 半荘", "rank": "順位 着順 位 着",
        "rating": "レーティング レート", "aside": "審判 主審 監督 生年月日", "filler": "の 番号",
    },
    "Chinese": {
        "home": "主 主场 主場", "away": "客 客场 客場", "white": "白方", "black": "黑 黑方",
        "red": "红 红方 紅方", "blue": "蓝 蓝方 藍 藍方", "east": "东 东家",
        "winner": "胜者 胜方 勝方 获胜 获胜者 獲勝 赢家 贏家", "loser": "负者 负方 負方 败者 败方 输家 輸家",
        "opponent": "对手 對手", "player": "选手 玩家 球员 球員 棋手 运动员", "team": "队 隊 球队 球隊 队伍 隊伍",
        "name": "姓名 名称 名稱 名字", "score": "比分 得分 分数 分數", "goals": "进球 進球 进球数",
        "points": "积分 積分 点数", "set": "局", "final": "全场 全場", "result": "结果 赛果 賽果 胜负 勝負",
        "status": "状态 狀態 备注 備註", "date": "日期", "time": "时间", "tournament": "赛事 賽事 联赛 聯賽",
        "round": "轮次 輪次 轮", "match": "比赛 比賽 场次 場次 对局 對局", "rank": "名次 排名 顺位",
        "rating": "等级分 等級分", "aside": "裁判 教练 出生", "filler": "的 第 编号 編號",
    },
}  # fmt: skip

# Whole headers that stand for several words.
ABBREVIATIONS = {
    "fthg": "home goals", "ftag": "away goals", "hg": "home goals", "ag": "away goals", "ftr": "result",
    "gf": "goals", "ga": "goals against", "ht": "home team", "at": "away team", "runnerup": "2nd",
    **dict.fromkeys(["memberno", "membernumber", "membershipno", "membershipnumber", "mitgliedsnummer"], "national id"),
    **dict.fromkeys(["licence", "license", "licenceno", "licenseno", "lizenz", "licencia"], "national id"),
    "fideno": "fide id", "fidenumber": "fide id",
}  # fmt: skip

# Words that number a side or a place.
NUMERALS = {"one": "1", "two": "2", "three": "3", "four": "4", "甲": "1", "乙": "2"}
ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5", "sixth": "6"}
ORDINAL_ENDINGS = ("st", "nd", "rd", "th", "er", "eme")

# In cells. `letters` are sets of one-letter codes for a win, a draw and a loss.
CELLS: dict[str, dict[str, str]] = {
    "English": {
        "win": "win wins won winner victory", "loss": "loss lose lost loser defeat",
        "draw": "draw drawn drew tie tied tiebothbad bothbad", "yes": "true yes", "no": "false no",
        "bye": "bye notpaired unpaired",
    },
    "German": {
        "win": "sieg gewonnen", "loss": "niederlage verloren", "draw": "remis unentschieden", "letters": "sun",
        "yes": "wahr ja", "no": "falsch nein", "bye": "spielfrei freilos nichtausgelost",
        "forfeit": "kampflos", "not played": "abgesagt ausgefallen verlegt", "unfinished": "abgebrochen",
    },
    "French": {
        "win": "victoire gagné", "loss": "défaite perdu", "draw": "nul nulle matchnul égalité", "letters": "vnd gnp",
        "yes": "vrai oui", "no": "faux non", "bye": "exempt", "forfeit": "forfait", "not played": "reporté annulé",
    },
    "Spanish": {
        "win": "victoria ganado ganó", "loss": "derrota perdido perdió", "draw": "empate empatado tablas",
        "letters": "gep ved", "yes": "verdadero sí", "no": "falso", "bye": "descansa",
        "not played": "aplazado cancelado anulado", "unfinished": "suspendido",
    },
    "Portuguese": {"win": "vitória", "yes": "verdadeiro sim", "no": "não", "bye": "folga", "not played": "adiado"},
    "Italian": {
        "win": "vittoria", "loss": "sconfitta", "draw": "pareggio patta", "letters": "vnp vps", "bye": "riposo",
        "not played": "rinviata annullata",
    },
    "Dutch": {"win": "winst gewonnen", "loss": "verlies", "draw": "gelijk remise", "not played": "afgelast",
              "bye": "vrij oneven afwezig"},
    "Polish": {"win": "wygrana", "loss": "przegrana porażka", "forfeit": "walkower"},
    "Russian": {"win": "победа", "loss": "поражение", "draw": "ничья"},
    "Korean": {
        "win": "승 승리", "loss": "패 패배", "draw": "무 무승부", "walkover": "부전승 부전패", "forfeit": "몰수 기권",
        "not played": "취소 우천취소 경기취소 연기",
    },
    "Japanese": {
        "win": "勝 勝ち 勝利 ○ 〇", "loss": "負 負け 敗 敗北 ● ×", "draw": "分 引分 引き分け 引分け △",
        "walkover": "不戦勝 不戦敗", "not played": "中止 延期",
    },
    "Chinese": {
        "win": "胜 赢 贏 胜利", "loss": "负 输 輸 败 失败", "draw": "平 和 平局 和棋", "bye": "轮空 輪空",
        "forfeit": "弃权 棄權", "not played": "取消 推迟 未开赛",
    },
}  # fmt: skip

# The same languages, and a few more, for the names of months and weekdays.
LOCALES = ("en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "nb", "pl", "ru", "tr")
