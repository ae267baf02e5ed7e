import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Locale;

import weka.attributeSelection.ASEvaluation;
import weka.attributeSelection.ASSearch;
import weka.attributeSelection.SubsetEvaluator;
import weka.core.Instances;

/** Times Weka's feature selection. suite_select.py describes the questions and answers. */
public class WekaSelect {
    static final String PACKAGE = "weka.attributeSelection.";

    static String measure(String evaluatorName, String[] searchWords, Instances rows)
            throws Exception {
        ASEvaluation evaluator = ASEvaluation.forName(PACKAGE + evaluatorName, new String[0]);
        ASSearch search = ASSearch.forName(PACKAGE + searchWords[0],
                                           Arrays.copyOfRange(searchWords, 1, searchWords.length));
        long start = System.nanoTime();
        evaluator.buildEvaluator(rows);
        int[] chosen = search.search(evaluator, rows);
        double seconds = (System.nanoTime() - start) / 1e9;
        BitSet subset = new BitSet();
        for (int column : chosen)
            subset.set(column);
        return String.format(Locale.ROOT, "{\"seconds\": %g, \"merit\": %g, \"size\": %d}", seconds,
                             ((SubsetEvaluator) evaluator).evaluateSubset(subset), chosen.length);
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = questions.readLine()) != null;) {
            String[] words = line.split("\t");
            Instances rows = WekaBench.read(words[0]);
            measure(words[1], words[2].split(" "), WekaBench.sample(rows, WekaBench.WARM_UP_ROWS));
            System.out.println(measure(words[1], words[2].split(" "), rows));
        }
    }
}
