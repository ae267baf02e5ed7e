import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

import weka.classifiers.Classifier;
import weka.core.Attribute;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;

/** Times Weka's learners. suite_learners.py describes the questions and answers. */
public class WekaBench {
    /** A first, untimed round on this many rows lets the JVM compile the learner. */
    static final int WARM_UP_ROWS = 1500;
    static final double MIN_CLASSIFY_SECONDS = 0.1;

    static Instances read(String path) throws IOException {
        FastVector attributes = new FastVector();
        FastVector classes = new FastVector();
        List<double[]> rows = new ArrayList<>();
        try (BufferedReader in = new BufferedReader(new FileReader(path))) {
            String[] header = in.readLine().split(",");
            int last = header.length - 1;
            for (int i = 0; i < last; i++)
                attributes.addElement(new Attribute(header[i]));
            for (String line; (line = in.readLine()) != null;) {
                String[] cells = line.split(",");
                double[] row = new double[header.length];
                for (int i = 0; i < last; i++)
                    row[i] = Double.parseDouble(cells[i]);
                if (!classes.contains(cells[last]))
                    classes.addElement(cells[last]);
                row[last] = classes.indexOf(cells[last]);
                rows.add(row);
            }
            attributes.addElement(new Attribute(header[last], classes));
        }
        Instances table = new Instances(path, attributes, rows.size());
        table.setClassIndex(table.numAttributes() - 1);
        for (double[] row : rows)
            table.add(new Instance(1, row));
        return table;
    }

    static Instances sample(Instances rows, int count) {
        Instances some = new Instances(rows, count);
        for (int i = 0; i < rows.numInstances(); i += Math.max(1, rows.numInstances() / count))
            some.add(rows.instance(i));
        return some;
    }

    static String measure(String[] learner, Instances train, Instances test) throws Exception {
        Classifier model = Classifier.forName("weka.classifiers." + learner[0],
                                              Arrays.copyOfRange(learner, 1, learner.length));
        long start = System.nanoTime();
        model.buildClassifier(train);
        long trained = System.nanoTime();
        double seconds;
        long asked = 0;
        long right = 0;
        do {
            for (int i = 0; i < test.numInstances(); i++, asked++)
                if (model.classifyInstance(test.instance(i)) == test.instance(i).classValue())
                    right++;
            seconds = (System.nanoTime() - trained) / 1e9;
        } while (seconds < MIN_CLASSIFY_SECONDS);
        return String.format(Locale.ROOT,
                             "{\"train\": %g, \"tested\": %d, \"rate\": %g, \"accuracy\": %g}",
                             (trained - start) / 1e9, test.numInstances(), asked / seconds,
                             100.0 * right / asked);
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in));
        String[] previous = {"", "", ""};
        Instances table = null;
        for (String line; (line = questions.readLine()) != null;) {
            String[] words = line.split("\t");
            String[] learner = words[2].split(" ");
            if (!words[0].equals(previous[0]))
                table = read(words[0]);
            Instances train = new Instances(table, 0);
            Instances test = new Instances(table, 0);
            for (int i = 0; i < table.numInstances(); i++)
                if (i % 3 < 2)
                    train.add(table.instance(i));
                else if (test.numInstances() < Integer.parseInt(words[1]))
                    test.add(table.instance(i));
            if (!words[2].equals(previous[2]))
                measure(learner, sample(train, WARM_UP_ROWS), sample(test, WARM_UP_ROWS));
            System.out.println(measure(learner, train, test));
            previous = words;
        }
    }
}
